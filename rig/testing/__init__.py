"""What the pytest plugin loads only when a test needs it."""
