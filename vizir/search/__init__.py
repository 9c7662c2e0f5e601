"""Queries, and the exact scan that answers them."""
