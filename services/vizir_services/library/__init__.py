"""LibraryService: any library, served over gRPC."""
