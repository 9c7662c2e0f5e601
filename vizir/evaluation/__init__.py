"""Tells what works on a collection: with labels, without them, and by asking people."""
