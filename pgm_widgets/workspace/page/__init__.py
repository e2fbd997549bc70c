"""A model that answers with no Python: `export` has what js/offline runs, and `html` the file."""
