"""Rules that are searched for: covering, what a search must pay, and exact thresholds."""
