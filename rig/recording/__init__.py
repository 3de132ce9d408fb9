"""A call's evidence: writing it as it comes, and reading it back."""
