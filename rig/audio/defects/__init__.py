"""Measures of what is wrong with a sound."""
