"""The doors to a library: the command line."""
