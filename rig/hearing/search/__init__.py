"""Whether a phrase, a figure or a name was said in a transcribed reply."""
