"""Text to speech, in a subprocess and through a cache."""
