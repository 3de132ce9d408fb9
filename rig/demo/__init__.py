"""Agents to try the rig on. They run in a process of their own."""
