"""What the test agents do with a caller, whatever carries the audio."""

import numpy as np


class Answerer:
    """Says, for each frame of 20 ms, whether the caller's turn has just ended."""

    def __init__(self):
        self._quiet = None

    def is_due(self, samples):
        loud = np.abs(samples.astype(int)).max() > 1500
        self._quiet = 0 if loud else None if self._quiet is None else self._quiet + 1
        return self._quiet == 20
