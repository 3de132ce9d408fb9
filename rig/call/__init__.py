"""The real-time loop. It records and never judges."""
