"""Planning, placing, resuming and storing a run."""
