"""Packets and messages to and from an agent, with their times. Knows nothing of turns."""
