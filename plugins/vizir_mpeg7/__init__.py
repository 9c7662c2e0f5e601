"""The MPEG-7 visual descriptors, with their recommended distances."""
