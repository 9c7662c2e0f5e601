"""A plugin whose dependency is absent."""

raise ImportError("its model library is not installed")
