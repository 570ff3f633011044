"""Benchmarks: our speed as a ratio to a peer in the same run, and how costs grow with size."""
