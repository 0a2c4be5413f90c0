"""The reference model: a Bayesian logistic regression on all the evidence, too large for anyone to read."""
