"""The doors to a library: the command line, HTTP and the page, and MRML."""
