"""Packets of encoded audio, and the codecs that make and read them.

Their libraries are imported on use, since a persona that is only read needs none.
"""

from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, cast

import numpy as np

from rig.audio.samples import RATE_HZ, Samples, to_count, to_pcm16

if TYPE_CHECKING:
    import av

FRAME_MS = 20
FRAME = to_count(FRAME_MS)


@dataclass(frozen=True)
class Codec:
    name: str
    library_name: str
    encoder_hz: int
    decoder_hz: int
    delay_ms: float
    """How much later a sample comes out of `Decoder` than it went into `Encoder`."""

    @property
    def sample_bytes(self) -> int:
        """Only for one that keeps each sample by itself."""
        return 2 if self.library_name == "pcm_s16le" else 1

    @property
    def can_be_sent(self) -> bool:
        return self.encoder_hz in (RATE_HZ, RATE_HZ // 2)


# A codec at 8 kHz needs the audio filtered first. This filter is flat to 3.4 kHz and
# delays by exactly 2 ms, where a general resampler would hold samples back unevenly.
_TAPS = np.sinc(np.arange(-32, 33) * 2 * 3700 / RATE_HZ) * np.kaiser(65, 6)
_TAPS /= _TAPS.sum()
_FILTER_DELAY_MS = 2.0
_OTHER_RATES_HZ = (22_050, 24_000, 32_000, 44_100, 48_000)

CODECS = {
    codec.name: codec
    for codec in (
        Codec("opus", "libopus", 16_000, 48_000, 6.5),
        Codec("g722", "g722", 16_000, 16_000, 1.375),
        Codec("pcmu", "pcm_mulaw", 8_000, 8_000, _FILTER_DELAY_MS),
        Codec("pcma", "pcm_alaw", 8_000, 8_000, _FILTER_DELAY_MS),
        Codec("pcm", "pcm_s16le", 16_000, 16_000, 0),
        Codec("pcm8", "pcm_s16le", 8_000, 8_000, _FILTER_DELAY_MS),
        *(Codec(f"pcm{hz // 1000}", "pcm_s16le", hz, hz, 0) for hz in _OTHER_RATES_HZ),
    )
}
PCM_BY_RATE = {codec.decoder_hz: codec for codec in CODECS.values() if codec.sample_bytes == 2}
RTP_CODECS = ("opus", "g722", "pcmu", "pcma")


@dataclass(frozen=True)
class Packet:
    codec: str
    payload: bytes
    sequence: int
    """Counts the sender's packets, so a hole in it is a loss."""
    media_ms: float
    """Where its first sample lies on the sender's own clock."""
    at_ms: float
    """When it left or arrived, on ours."""


def _context(codec: Codec, mode: str, rate_hz: int) -> "av.AudioCodecContext":
    import av

    context = av.CodecContext.create(codec.library_name, mode)  # type: ignore[call-overload]
    context.format, context.layout, context.sample_rate = "s16", "mono", rate_hz
    return cast(av.AudioCodecContext, context)


class Encoder:
    """One stream's encoder."""

    def __init__(self, codec: Codec) -> None:
        assert codec.can_be_sent
        self._rate_hz = codec.encoder_hz
        self._context = _context(codec, "w", self._rate_hz)
        self._context.time_base = Fraction(1, self._rate_hz)
        if codec.name == "opus":
            # A high bit rate at a low effort is as clear as the reverse, for far less CPU.
            self._context.bit_rate = 64_000
            self._context.options = {"application": "audio", "compression_level": "2"}
        self._history = np.zeros(len(_TAPS) - 1, np.float32)
        self._count = 0

    def encode(self, samples: Samples) -> list[bytes]:
        """A payload for each frame of `FRAME_MS`. Several at once cost less, and give the same."""
        import av

        frames = len(samples) // FRAME
        if self._rate_hz != RATE_HZ:
            joined = np.concatenate([self._history, samples])
            self._history = joined[-len(self._history) :]
            samples = np.convolve(joined, _TAPS, "valid")[::2].astype(np.float32)
        frame = av.AudioFrame.from_ndarray(to_pcm16(samples)[None], format="s16", layout="mono")
        frame.sample_rate, frame.pts = self._rate_hz, self._count
        self._count += len(samples)
        payloads = [bytes(packet) for packet in self._context.encode(frame)]
        if len(payloads) == frames:
            return payloads
        joined_up = b"".join(payloads)  # A codec with no frames of its own has a steady rate.
        size = len(joined_up) // frames
        return [joined_up[at : at + size] for at in range(0, len(joined_up), size)]


class Decoder:
    """One stream's decoder. It gives mono at the codec's `decoder_hz`."""

    def __init__(self, codec: Codec) -> None:
        self._context = _context(codec, "r", codec.decoder_hz)

    def decode(self, *payloads: bytes) -> Samples:
        """Their samples. One that is empty or broken gives none."""
        import av

        frames = []
        for payload in filter(None, payloads):
            try:
                frames += self._context.decode(av.Packet(payload))
            except av.FFmpegError:
                continue
        pcm = b"".join([bytes(frame.planes[0])[: 2 * frame.samples] for frame in frames])
        return np.frombuffer(pcm, np.int16).astype(np.float32) / np.float32(32768)


class LiveDecoder:
    """Decodes packets in the order in which they come, to the rig's rate."""

    def __init__(self) -> None:
        import soxr

        self._new_resampler = soxr.ResampleStream
        self._streams: dict[str, tuple[Decoder, soxr.ResampleStream]] = {}

    def decode(self, *packets: Packet) -> Samples:
        """They must all be of one codec."""
        codec = CODECS[packets[0].codec]
        if codec.name not in self._streams:
            resampler = self._new_resampler(codec.decoder_hz, RATE_HZ, 1, quality="LQ")
            self._streams[codec.name] = Decoder(codec), resampler
        decoder, resampler = self._streams[codec.name]
        samples = decoder.decode(*[packet.payload for packet in packets])
        return cast(Samples, resampler.resample_chunk(samples))
