"""A table or a matrix of attributes becomes typed fields, and then the core's tokens."""
