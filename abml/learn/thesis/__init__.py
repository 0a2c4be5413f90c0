"""ABCN2 and PILAR as published."""
