"""Agents, voices and calls that the benchmarks share with the tests."""
