"""A stretch of a recording, in milliseconds from its start."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Span:
    start_ms: float
    end_ms: float

    @property
    def length_ms(self) -> float:
        return self.end_ms - self.start_ms
