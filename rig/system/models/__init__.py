"""Downloading, converting and loading models."""
