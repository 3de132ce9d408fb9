import numpy as np
import pytest

from rig.audio.codecs import CODECS, FRAME, Decoder, Encoder
from rig.audio.line import comfort_noise
from rig.audio.samples import resample, to_ms, to_pcm16

SENT = {name: codec for name, codec in CODECS.items() if codec.can_be_sent}


def through(codec, samples):
    return resample(Decoder(codec).decode(*Encoder(codec).encode(samples)), codec.decoder_hz)


@pytest.mark.parametrize("codec", SENT.values(), ids=SENT)
def test_frames_give_the_same_payloads_at_once_as_one_by_one(codec):
    frames = np.random.default_rng(1).normal(0, 0.05, (12, FRAME)).astype(np.float32)
    single, many = Encoder(codec), Encoder(codec)
    one_by_one = [payload for frame in frames for payload in single.encode(frame)]
    assert many.encode(frames[:7].ravel()) + many.encode(frames[7:].ravel()) == one_by_one
    assert len(one_by_one) == 12


@pytest.mark.parametrize("codec", SENT.values(), ids=SENT)
def test_the_stated_delay_is_the_real_one(codec):
    noise = np.random.default_rng(1).normal(0, 0.05, 25 * FRAME).astype(np.float32)
    decoded = through(codec, noise)
    assert len(decoded) == len(noise)
    assert to_ms(np.argmax(np.correlate(decoded, noise[:-FRAME]))) == codec.delay_ms


@pytest.mark.parametrize("codec", SENT.values(), ids=SENT)
def test_comfort_noise_is_never_encoded_to_exact_zeros(codec):
    assert through(codec, comfort_noise()).reshape(-1, FRAME)[1:].any(axis=1).all()


@pytest.mark.parametrize("name", [name for name in CODECS if name not in SENT])
def test_a_rate_that_is_only_heard_keeps_its_time(name):
    codec = CODECS[name]
    second = np.zeros(codec.decoder_hz, np.float32)
    second[len(second) // 2] = 0.5
    heard = resample(Decoder(codec).decode(to_pcm16(second).tobytes()), codec.decoder_hz)
    assert (to_ms(len(heard)), to_ms(np.argmax(heard))) == (1000, 500 + codec.delay_ms)


def test_a_broken_payload_gives_no_samples_and_the_stream_goes_on():
    decoder = Decoder(CODECS["opus"])
    assert len(decoder.decode(b"")) == len(decoder.decode(b"\xff\xff\xff")) == 0
    first, second = Encoder(CODECS["opus"]).encode(np.zeros(2 * FRAME, np.float32))
    assert len(decoder.decode(first, b"\xff\xff\xff", second)) == 1920
