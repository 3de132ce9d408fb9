"""Watching what the agent does to its records, apart from what it says."""
