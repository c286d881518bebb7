"""A folder for each method, with its settings, its result and its wording."""
