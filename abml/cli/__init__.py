"""A thin module per command. Heavy imports stay inside the functions, to keep the start quick."""
