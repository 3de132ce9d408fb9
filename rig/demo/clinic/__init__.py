"""A made-up clinic: the desk that takes its calls, and the backend that keeps its records."""
