"""From a recording to turns and latencies. Signal only, no words."""
