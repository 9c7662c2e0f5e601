"""The user study over gRPC. Every query peer offers it."""
