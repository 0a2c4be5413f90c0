"""The encoded table and the compiled search over it."""
