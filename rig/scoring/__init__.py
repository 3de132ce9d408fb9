"""From a recording to verdicts. Nothing here is live."""
