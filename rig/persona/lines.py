"""The `line` of a persona, and its presets."""

from typing import Annotated, Any, Literal

from pydantic import Field, model_validator

from rig.checks.values import MistakeError, Section, Words
from rig.system.errors import nearest

PRESETS: dict[str, dict[str, Any]] = {
    "clean": {},
    "phone": {"codec": "pcmu", "low_cut_hz": 300, "muffle_hz": 3400, "noise": "line", "snr_db": 35},
    "mobile": {
        "codec": "g722",
        "noise": "babble",
        "snr_db": 25,
        "loss_percent": 2,
        "jitter_ms": 20,
    },
    "street": {
        "codec": "opus",
        "noise": "traffic",
        "snr_db": 10,
        "loss_percent": 1,
        "jitter_ms": 10,
    },
}


class Line(Section):
    """A preset, with any of its values changed."""

    preset: str = "clean"
    codec: Literal["opus", "g722", "pcmu", "pcma"] | None = None
    """For both directions. By default the agent picks."""
    noise: Words | None = None
    """A shipped noise or a file, looped under the whole call."""
    snr_db: Annotated[float, Field(ge=-10, le=60)] = 15
    gain_db: Annotated[float, Field(ge=-60, le=20)] = 0
    low_cut_hz: Annotated[float, Field(ge=20, le=2000)] | None = None
    muffle_hz: Annotated[float, Field(ge=200, le=8000)] | None = None
    loss_percent: Annotated[float, Field(ge=0, le=50)] = 0
    loss_burst_ms: Annotated[float, Field(ge=20, le=5000)] = 100
    """The mean length of a loss."""
    jitter_ms: Annotated[float, Field(ge=0, le=500)] = 0
    """Each packet is held back by up to twice this, so some change places."""

    @model_validator(mode="before")
    @classmethod
    def _fill_from_preset(cls, given: Any) -> Any:
        given = {"preset": given} if isinstance(given, str) else given
        if not isinstance(given, dict):
            return given
        preset = str(given.get("preset", "clean"))
        if preset not in PRESETS:
            raise MistakeError(f'names no line: "{preset}"', nearest(preset, PRESETS), "preset")
        filled = PRESETS[preset] | given
        if "snr_db" in given and "noise" not in filled:
            raise MistakeError(
                "has no noise to apply to", 'Add one, such as "noise: babble".', "snr_db"
            )
        return filled

    def __str__(self) -> str:
        """`phone`, or `phone, snr_db 10`."""
        preset = Line(preset=self.preset)
        changes = [
            f"{key} {value:g}" if isinstance(value, float) else f"{key} {value}"
            for key, value in self
            if value != getattr(preset, key)
        ]
        return ", ".join([self.preset, *changes])
