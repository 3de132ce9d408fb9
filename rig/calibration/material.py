"""What the reference agent is given for one call, and the file that carries it there."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from rig.audio.samples import Samples


@dataclass(frozen=True)
class KnownReply:
    samples: Samples
    lead_ms: float
    """Where in the samples the speech was put."""
    delay_ms: float


@dataclass(frozen=True)
class Material:
    question: Samples
    replies: list[KnownReply]
    background: Samples
    continuous: bool
    loss_percent: float
    jitter_ms: float
    seed: int


def save_material(path: Path, material: Material) -> None:
    facts = {key: value for key, value in vars(material).items() if isinstance(value, int | float)}
    np.savez(
        path,
        *(reply.samples for reply in material.replies),
        question=material.question,
        background=material.background,
        times_ms=[(reply.lead_ms, reply.delay_ms) for reply in material.replies],
        facts=json.dumps(facts),
    )


def load_material(path: Path) -> Material:
    with np.load(path) as file:
        replies = [
            KnownReply(file[f"arr_{n}"], *ms) for n, ms in enumerate(file["times_ms"].tolist())
        ]
        return Material(
            file["question"], replies, file["background"], **json.loads(str(file["facts"]))
        )
