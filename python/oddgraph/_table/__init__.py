"""Columns of cells, and the schema by which they are read."""
