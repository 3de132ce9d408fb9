"""What the rig notices unasked. docs/faults.md has each kind, with its thresholds."""
