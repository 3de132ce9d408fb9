"""Each figure in the docs comes from one of these. Run one with `python -m benchmarks.NAME`."""
