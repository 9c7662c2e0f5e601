"""The library behind a grpc:// address."""
