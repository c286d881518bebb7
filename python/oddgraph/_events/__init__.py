"""Logs of events, and their windows of time."""
