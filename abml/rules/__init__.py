"""Conditions, rules, arguments, and the fitted model with its file."""
