"""Recordings, their attributes, and marking the evidence in them."""
