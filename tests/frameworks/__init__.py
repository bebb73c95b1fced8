"""Scripts that run in a framework's own environment, which has little beside NumPy."""
