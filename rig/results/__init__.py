"""`Run`, `Call`, `Turn`, `Check` and `Verdict`, with reading and writing them."""
