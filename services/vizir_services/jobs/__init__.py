"""Indexing jobs on a server, and the client that feeds them."""
