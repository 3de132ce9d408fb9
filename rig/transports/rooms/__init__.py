"""Calls in a room that both sides join, through each platform's SDK."""
