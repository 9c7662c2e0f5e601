"""Search images and video by what they look like."""
