"""Attributes, tables and formulas."""
