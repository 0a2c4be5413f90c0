"""Folds, metrics and baselines."""
