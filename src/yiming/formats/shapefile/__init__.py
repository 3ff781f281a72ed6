"""Shapefiles. Their attributes are written in UTF-8, with a .cpg file that says so."""
