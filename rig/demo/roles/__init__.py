"""Demo agents that play a role: from a script, or on a language model."""
