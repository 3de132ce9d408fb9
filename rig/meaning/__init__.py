"""Words to sense: what a sentence does."""
