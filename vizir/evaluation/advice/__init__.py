"""`advise`: which descriptors suit a collection that has no labels."""
