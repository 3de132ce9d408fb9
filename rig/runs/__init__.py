"""Placing calls, scoring them, and the run folder."""
