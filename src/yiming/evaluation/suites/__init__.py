"""Test suites: their file format, and the starter suite that Yiming ships."""
