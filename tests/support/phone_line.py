"""A telephone line to put a clip through."""

import numpy as np

from rig.audio.codecs import CODECS, FRAME, Decoder, Encoder
from rig.audio.files import read_mono
from rig.audio.line import coloured, noise_loop
from rig.audio.samples import Samples, level_db, resample
from rig.persona.surroundings import Line
from rig.system import shipped


def by_phone(samples: Samples) -> Samples:
    """Through the band, the noise and the codec of the `phone` line."""
    line = Line(preset="phone")
    speech = coloured(samples, 0, line.low_cut_hz, line.muffle_hz)
    noise = noise_loop(read_mono(shipped.fixtures()["line"]), level_db(speech) - line.snr_db, 1)
    mixed = np.pad(speech + np.resize(noise, len(speech)), (0, -len(speech) % FRAME))
    encoder, decoder = Encoder(CODECS["pcmu"]), Decoder(CODECS["pcmu"])
    return resample(decoder.decode(*encoder.encode(mixed)), 8000)
