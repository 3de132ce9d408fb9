"""Personal data in a recorded call: finding it, and keeping it out of what is stored."""
