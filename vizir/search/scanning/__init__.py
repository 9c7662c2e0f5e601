"""Carries out scans on the columns of this machine: a planner, and the kernels that follow its plans."""
