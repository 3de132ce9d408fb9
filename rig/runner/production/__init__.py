"""Scoring calls that were recorded elsewhere."""
