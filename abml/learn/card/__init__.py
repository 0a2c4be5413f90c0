"""A points card: the reference model projected on so many conditions, with whole points for weights."""
