"""A run in the terminal, and on the loudspeaker."""
