"""The loop, with no input or output: a terminal, a notebook or a page can drive it."""
