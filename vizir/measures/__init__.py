"""Distances between descriptions."""
