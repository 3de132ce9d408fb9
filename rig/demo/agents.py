"""Each demo agent, and the faults that can be planted in it."""

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from types import ModuleType
from typing import TypeVar

from pydantic.alias_generators import to_snake

from rig.demo import hospital, manners, restaurant
from rig.demo.clinic import backend, desk
from rig.demo.clinic.records import Records
from rig.demo.conversation import Conversation
from rig.demo.faults import booking, clinic, press, roles, sound, timing, turn_taking, words
from rig.demo.mind import Mind
from rig.demo.roles.modelled import Modelled
from rig.demo.roles.scripted import PARTS, Part, Steady
from rig.system.errors import RigError, nearest
from rig.system.llm import Llm

# Each takes the place of the healthy part of which it is a subclass.
Fault = type[Conversation] | type[Mind] | type[Records]
Faults = Mapping[str, Fault]
_Part = TypeVar("_Part")


def _faults_in(*modules: ModuleType) -> Faults:
    """Each public class of theirs, under the name that a user types: `TalksOn` is `talks-on`."""
    found = {}
    for module in modules:
        for name, member in vars(module).items():
            is_own = isinstance(member, type) and member.__module__ == module.__name__
            if is_own and not name.startswith("_"):
                found[to_snake(name).replace("_", "-")] = member
    return found


# Those that any agent can have.
FAULTS = _faults_in(turn_taking, timing, sound, words)
MANNERS = _faults_in(manners)
WEAK_SPOTS = _faults_in(roles)


@dataclass(frozen=True)
class Minds:
    """What an agent keeps from one call to the next."""

    new: Callable[[int], Mind]
    """From a seed."""
    variables: Mapping[str, str] = field(default_factory=dict)
    """Where a persona finds its ledger and its backend."""


@dataclass(frozen=True)
class DemoAgent:
    start: Callable[[Fault | None], contextlib.AbstractContextManager[Minds]]
    lines: Sequence[str]
    """What can be rendered before a call."""
    own_faults: Faults
    language: str = "en"
    cues: Sequence[str] = ()
    """Words that it finds by their sound, for a language in which Whisper is too slow."""


def planted(fault: Fault | None, healthy: type[_Part]) -> type[_Part]:
    return fault if fault and issubclass(fault, healthy) else healthy


@contextlib.contextmanager
def _clinic(fault: Fault | None) -> Iterator[Minds]:
    with backend.running(planted(fault, Records)) as own:
        yield Minds(lambda _: planted(fault, desk.Desk)(own), own.variables)


def _scripted(part: Part) -> DemoAgent:
    return DemoAgent(
        lambda fault: contextlib.nullcontext(Minds(lambda _: planted(fault, Steady)(part))),
        [part.greeting],
        WEAK_SPOTS,
    )


def modelled(llm: Llm, instructions: str, language: str) -> DemoAgent:
    minds = Minds(lambda _: Modelled(llm, instructions))
    return DemoAgent(lambda _: contextlib.nullcontext(minds), ["Hello."], {}, language)


AGENTS = {
    "clinic": DemoAgent(_clinic, desk.LINES, _faults_in(clinic)),
    "restaurant": DemoAgent(
        lambda _: contextlib.nullcontext(Minds(restaurant.Restaurant)),
        [*restaurant.LINES, Mind.still_there.text],
        _faults_in(booking),
    ),
    "hospital": DemoAgent(
        lambda _: contextlib.nullcontext(Minds(lambda _: hospital.Hospital())),
        [reply.text for reply in hospital.REPLIES],
        _faults_in(press),
        "nl-BE",
        hospital.CUES,
    ),
    **{name: _scripted(part) for name, part in PARTS.items()},
}


def find_agent(name: str) -> DemoAgent:
    if name not in AGENTS:
        raise RigError(f'no demo agent is called "{name}"', nearest(name, AGENTS))
    return AGENTS[name]


def find_fault(agent: DemoAgent, name: str | None) -> Fault | None:
    known = {**agent.own_faults, **FAULTS, **MANNERS}
    if name is not None and name not in known:
        raise RigError(f'the demo agent has no fault called "{name}"', nearest(name, known))
    return known[name] if name else None
