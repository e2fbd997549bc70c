"""Whole tables of cases under a model: predictions, likelihoods and filled gaps."""
