"""Graphs and their attributes from files."""
