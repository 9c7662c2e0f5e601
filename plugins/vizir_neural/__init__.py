"""Descriptors from neural networks. Importing them needs neither PyTorch nor a network."""
