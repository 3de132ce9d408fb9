"""A caller with a goal. A model only helps to choose each move, and code words it."""
