"""Exact answers for each row of a table of states with gaps."""
