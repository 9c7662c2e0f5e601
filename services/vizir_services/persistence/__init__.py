"""The persistence service: the store, originals and thumbnails, and their clients."""
