"""Turning files and arrays into pictures."""
