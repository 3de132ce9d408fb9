import subprocess
import sys
from pathlib import Path

import numpy as np
import soundfile

from rig.system import shipped


def test_the_shipped_fixtures_are_what_the_script_makes(tmp_path):
    script = Path(__file__).parents[2] / "scripts" / "make_fixtures.py"
    subprocess.run([sys.executable, script, tmp_path], check=True)
    made = {path.stem: path for path in tmp_path.iterdir()}
    assert made.keys() == shipped.fixtures().keys() >= {"silence", "line", "hum", "babble"}
    for name, path in shipped.fixtures().items():
        ours, theirs = (soundfile.read(p, dtype="int16")[0].astype(int) for p in (made[name], path))
        # Another processor may round the last bit the other way.
        assert np.abs(ours - theirs).max() <= 1, name
        assert path.stat().st_size < 100_000
