"""Multilingual sentence encoders: converting one once, and running it on the CPU."""
