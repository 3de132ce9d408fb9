"""What the rig knows of each language."""
