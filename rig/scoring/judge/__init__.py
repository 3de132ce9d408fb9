"""The judge of roles: its rulings, its scores, and its agreement with people."""
