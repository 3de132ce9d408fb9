"""Where calls are placed: in this process, in a pool of them, or on a cluster."""
