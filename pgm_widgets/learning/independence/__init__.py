"""Tests of independence on data, and of all the independences that a graph implies."""
