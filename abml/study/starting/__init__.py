"""Starting a study."""
