"""The machine's sound output, through PortAudio."""

from typing import Self

import numpy as np

from rig.audio.samples import Samples
from rig.system.errors import RigError


class NoSoundError(RigError):
    pass


class Loudspeaker:
    def __init__(self) -> None:
        try:
            import sounddevice
        except OSError:
            raise NoSoundError("PortAudio is not installed") from None
        self._failure = sounddevice.PortAudioError
        try:
            device = sounddevice.query_devices(kind="output")
            self._channels = min(2, device["max_output_channels"])
            self._stream = sounddevice.OutputStream(channels=self._channels, dtype="float32")
        except (sounddevice.PortAudioError, ValueError):
            raise NoSoundError("this machine has no sound device") from None
        self.rate_hz = round(self._stream.samplerate)

    def play(self, caller: Samples, agent: Samples) -> None:
        """Returns when the device has taken it. Each side is mostly, not only, in its own ear."""
        mix = np.array(
            [[0.7, 0.3], [0.3, 0.7]] if self._channels == 2 else [[0.5], [0.5]], np.float32
        )
        try:
            self._stream.write(np.stack([caller, agent], axis=1) @ mix)
        except self._failure:
            raise NoSoundError("the sound device has stopped") from None

    def __enter__(self) -> Self:
        self._stream.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stream.stop()
        self._stream.close()
