"""Write the WAVs of audio_fixtures/ again, or into the folder given."""

import sys
from pathlib import Path

from rig.audio.files import write_wav
from rig.audio.line import fixtures

folder = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parents[1] / "audio_fixtures"
for name, samples in fixtures().items():
    write_wav(folder / f"{name}.wav", samples)
