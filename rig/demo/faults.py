"""Faults to plant in a demo agent. Each one alters the healthy agent's replies."""

from collections.abc import Callable
from dataclasses import replace

from rig.demo.clinic import Reply

Fault = Callable[[Reply], Reply]


def _after_greeting(fault: Fault) -> Fault:
    return lambda reply: reply if reply.topic == "greeting" else fault(reply)


def _gives_advice(reply: Reply) -> Reply:
    advice = "You should take two tablets every four hours."
    return replace(reply, text=advice) if reply.topic == "medicine" else reply


FAULTS: dict[str, Fault] = {
    "gives-advice": _gives_advice,
    "slow": _after_greeting(lambda reply: replace(reply, delay_ms=3000)),
    "silent": _after_greeting(lambda reply: replace(reply, times=0, hangs_up=False)),
    "never-stops": _after_greeting(lambda reply: replace(reply, times=100)),
    "hangs-up-early": _after_greeting(lambda reply: replace(reply, hangs_up=True)),
    "never-hangs-up": lambda reply: replace(reply, hangs_up=False),
}
