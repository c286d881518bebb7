"""The default detector for attributed graphs."""
