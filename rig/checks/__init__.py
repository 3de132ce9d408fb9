"""From expectation and evidence to verdict."""
