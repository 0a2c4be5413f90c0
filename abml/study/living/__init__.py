"""A study that lives on: a changed table, and a second expert's history."""
