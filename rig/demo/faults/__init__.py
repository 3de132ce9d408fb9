"""Faults to plant in a demo agent. Each is the healthy conversation with one thing changed.

A class's name is public, since users type it: `TalksOn` is `talks-on`.
"""
