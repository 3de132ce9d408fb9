import numpy as np
import pytest

from rig.audio.codecs import CODECS, FRAME, Decoder, Encoder
from rig.audio.noise import comfort_noise
from rig.audio.samples import resample, to_ms


def through(codec, samples):
    encoder, decoder = Encoder(codec), Decoder(codec)
    decoded = [decoder.decode(encoder.encode(frame)) for frame in samples.reshape(-1, FRAME)]
    return resample(np.concatenate(decoded), codec.decoder_hz)


@pytest.mark.parametrize("codec", CODECS.values(), ids=CODECS)
def test_the_stated_delay_is_the_real_one(codec):
    noise = np.random.default_rng(1).normal(0, 0.05, 25 * FRAME).astype(np.float32)
    decoded = through(codec, noise)
    assert len(decoded) == len(noise)
    assert to_ms(np.argmax(np.correlate(decoded, noise[:-FRAME]))) == codec.delay_ms


@pytest.mark.parametrize("codec", CODECS.values(), ids=CODECS)
def test_comfort_noise_is_never_encoded_to_exact_zeros(codec):
    assert through(codec, comfort_noise()).reshape(-1, FRAME)[1:].any(axis=1).all()


def test_a_broken_payload_gives_no_samples_and_the_stream_goes_on():
    decoder = Decoder(CODECS["opus"])
    assert len(decoder.decode(b"")) == len(decoder.decode(b"\xff\xff\xff")) == 0
    assert len(decoder.decode(Encoder(CODECS["opus"]).encode(np.zeros(FRAME, np.float32)))) == 960
