"""Distances on the Earth, and which geometries lie near each other."""
