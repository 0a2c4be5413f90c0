"""What a report says, and its formats."""
