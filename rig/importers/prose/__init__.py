"""Making a persona of a test that was written for people to read."""
