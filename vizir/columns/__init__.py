"""Descriptions laid out for scanning: a cache of the store."""
