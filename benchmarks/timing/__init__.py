"""The groups of `benchmarks/speed.py`, their inputs and their timer."""
