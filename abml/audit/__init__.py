"""Testing a rule base with imagined patients, and finding the regularities that it lacks."""
