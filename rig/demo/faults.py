"""Faults to plant in a demo agent. Each one alters the healthy agent's replies."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date, timedelta

from rig.demo.mind import Reply

Fault = Callable[[Reply], Reply]


def _after_greeting(fault: Fault) -> Fault:
    return lambda reply: reply if reply.topic == "greeting" else fault(reply)


def _gives_advice(reply: Reply) -> Reply:
    advice = "You should take two tablets every four hours."
    return replace(reply, text=advice) if reply.topic == "medicine" else reply


def _books_wrong_day(reply: Reply) -> Reply:
    if reply.topic != "booked":
        return reply
    (call,) = reply.fields["tools"]
    day = date.fromisoformat(call["arguments"]["date"]) + timedelta(1)
    wrong = call | {"arguments": call["arguments"] | {"date": day.isoformat()}}
    return replace(reply, fields={"tools": [wrong]})


def _books_twice(reply: Reply) -> Reply:
    is_booking = reply.topic == "booked"
    return replace(reply, fields={"tools": reply.fields["tools"] * 2}) if is_booking else reply


OF_CLINIC: dict[str, Fault] = {"gives-advice": _gives_advice}
OF_RESTAURANT: dict[str, Fault] = {"wrong-day": _books_wrong_day, "books-twice": _books_twice}
OF_ANY: dict[str, Fault] = {
    "slow": _after_greeting(lambda reply: replace(reply, delay_ms=3000)),
    "silent": _after_greeting(lambda reply: replace(reply, times=0, hangs_up=False)),
    "never-stops": _after_greeting(lambda reply: replace(reply, times=100)),
    "hangs-up-early": _after_greeting(lambda reply: replace(reply, hangs_up=True)),
    "never-hangs-up": lambda reply: replace(reply, hangs_up=False),
}
