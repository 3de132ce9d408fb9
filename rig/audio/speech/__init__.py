"""Where speech is in a channel, whose it is, and what else the channel holds."""
