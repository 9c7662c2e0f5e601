"""What a descriptor is, and how descriptors are found and run."""
