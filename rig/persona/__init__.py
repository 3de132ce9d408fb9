"""The persona file: its schema, and reading it with errors that name the line."""
