"""Each demo agent, with the faults that can be planted in it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from rig.demo import clinic, faults, restaurant
from rig.demo.faults import Fault
from rig.demo.mind import STILL_THERE, Mind, Reply
from rig.errors import RigError, nearest


@dataclass(frozen=True)
class DemoAgent:
    new_mind: Callable[[int], Mind]
    """From a seed."""
    replies: Sequence[Reply]
    """Those that can be rendered before a call."""
    faults: Mapping[str, Fault]
    improvises: bool = False
    """Whether it has other replies too."""


AGENTS = {
    "clinic": DemoAgent(
        lambda _: clinic.Clinic(), [*clinic.REPLIES, STILL_THERE], faults.OF_CLINIC
    ),
    "restaurant": DemoAgent(
        restaurant.Restaurant,
        [*(Reply("", text) for text in restaurant.LINES), STILL_THERE],
        faults.OF_RESTAURANT,
        improvises=True,
    ),
}


def find_agent(name: str, fault: str | None) -> tuple[DemoAgent, Fault]:
    if name not in AGENTS:
        raise RigError(f'no demo agent is called "{name}"', nearest(name, AGENTS))
    known = {**AGENTS[name].faults, **faults.OF_ANY}
    if fault is not None and fault not in known:
        raise RigError(f'the demo agent has no fault called "{fault}"', nearest(fault, known))
    return AGENTS[name], known[fault] if fault else lambda reply: reply
