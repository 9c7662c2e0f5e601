"""Logical Retrieval: and, or and not over intervals of distance."""
