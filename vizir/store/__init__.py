"""The record of a library: everything else is rebuilt from it."""
