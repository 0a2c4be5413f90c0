"""What the terminal shows, and the prompt."""
