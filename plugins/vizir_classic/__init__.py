"""Descriptors from outside MPEG-7 that need no model."""
