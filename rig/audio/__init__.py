"""Samples, files, codecs, speech edges, noise and line conditions."""
