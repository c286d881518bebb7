"""Errors, checks of arguments, files, threads and English."""
