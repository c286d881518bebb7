"""Alerts with a stated false-alarm rate, on a whole log or a stream."""
