"""The HTTP door: the JSON API and the page's files."""
