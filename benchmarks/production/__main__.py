"""Agents and recordings as they sound in production. Each part takes from seconds to ten minutes.

RIG_TEST_DATA=... python -m benchmarks.production [PART]...

Run scripts/setup-examples first, and install Debian's asterisk-moh-opsound-wav.
"""

import argparse
import os
from pathlib import Path

from benchmarks.production import calls, edges, mixes, unscripted

PARTS = {
    "edges": edges.in_backgrounds,
    "encoders": edges.through_encoders,
    "lines": edges.on_lines,
    "mixes": mixes.measure,
    "planted": unscripted.planted,
    "healthy": unscripted.healthy,
    "speed": unscripted.speed,
    "manners": calls.on_the_virtual_clock,
    "live": calls.over_webrtc,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS))
    for name in parser.parse_args().parts:
        print(f"== {name}")
        PARTS[name](Path(os.environ["RIG_TEST_DATA"]))
