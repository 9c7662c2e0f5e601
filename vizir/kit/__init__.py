"""For the authors of plugins: starting one, and checking it."""
