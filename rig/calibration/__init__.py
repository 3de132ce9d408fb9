"""Measuring the latency meter against an agent whose delays are known."""
