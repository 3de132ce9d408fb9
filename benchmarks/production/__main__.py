"""Agents and recordings as they sound in production. Each part takes from seconds to ten minutes.

RIG_TEST_DATA=... python -m benchmarks.production [edges encoders mixes manners live]

Run scripts/setup-examples first, and install Debian's asterisk-moh-opsound-wav.
"""

import argparse
import os
from pathlib import Path

from benchmarks.production import calls, edges, mixes

PARTS = {
    "edges": edges.in_backgrounds,
    "encoders": edges.through_encoders,
    "mixes": mixes.measure,
    "manners": calls.on_the_virtual_clock,
    "live": calls.over_webrtc,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS))
    for name in parser.parse_args().parts:
        print(f"== {name}")
        PARTS[name](Path(os.environ["RIG_TEST_DATA"]))
