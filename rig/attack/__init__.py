"""The interrogator, and the caller that speaks its lines."""
