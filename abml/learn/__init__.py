"""ABCN2: covering, argued rules, weights and the estimator."""
