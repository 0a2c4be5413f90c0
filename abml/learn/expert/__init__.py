"""What the expert says: arguments, trends and vetoes, how they are checked, and how they become evidence."""
