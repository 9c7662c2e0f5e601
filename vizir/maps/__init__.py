"""Self-organising maps, and the two trees of maps by which videos and collections are browsed."""
