"""Projection (Piironen and Vehtari): a few rules, or a points card, that match the reference model."""
