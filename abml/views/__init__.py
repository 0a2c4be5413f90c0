"""What is said of a rule, a case, a step or a score: once, as blocks in no format."""
