"""Graphs, with the user's ids and attributes."""
