"""What the rig notices unasked. docs/reference/findings.md has each kind."""
