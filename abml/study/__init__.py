"""A study file, its steps, and the refinement loop."""
