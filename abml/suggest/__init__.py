"""Derived attributes that a table bears out: which are tried, and which are worth having."""
