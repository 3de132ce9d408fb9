"""Faults to plant in a demo agent. Each is the healthy conversation with one thing changed."""
