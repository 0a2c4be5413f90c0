"""The study file: reading it, and adding a step to it."""
