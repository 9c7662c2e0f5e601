"""The services of the mesh, and the client that opens `grpc://` libraries."""
