"""Finds the copies in a library. docs/duplicates.md explains how."""
