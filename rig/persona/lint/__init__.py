"""Mistakes in a persona that its schema alone would let by, and the words for all mistakes."""
