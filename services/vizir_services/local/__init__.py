"""The whole mesh as processes on this machine, for `make mesh`, the tests and the benchmarks."""
