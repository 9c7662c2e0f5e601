"""Measures how well searches find the other items of a query's folder."""
