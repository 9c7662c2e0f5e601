"""`evaluate`: how well searches find what the labels call relevant."""
