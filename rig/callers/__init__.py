"""Who chooses the next turn."""
