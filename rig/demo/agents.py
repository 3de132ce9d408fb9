"""Each demo agent, and the faults that can be planted in it."""

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from rig.demo import hospital, restaurant
from rig.demo.clinic import backend, desk
from rig.demo.clinic.records import Records
from rig.demo.conversation import Conversation
from rig.demo.faults import (
    clinic,
    ending,
    interruption,
    press,
    roles,
    sound,
    timing,
    turn_taking,
    words,
)
from rig.demo.mind import Mind
from rig.demo.roles.modelled import Modelled
from rig.demo.roles.parts import PARTS, Part
from rig.demo.roles.scripted import Steady
from rig.system.errors import RigError, nearest
from rig.system.llm import Llm

# Each takes the place of the healthy part of which it is a subclass.
Fault = type[Conversation] | type[Mind] | type[Records]
Faults = Mapping[str, Fault]
_Part = TypeVar("_Part")

FAULTS: Faults = {
    "talks-on": interruption.TalksOn,
    "stops-for-murmur": interruption.StopsForMurmur,
    "stale-audio": interruption.StaleAudio,
    "loses-start": interruption.LosesStart,
    "goes-mute": interruption.GoesMute,
    "talks-over-pause": turn_taking.TalksOverPause,
    "mute-after-pause": turn_taking.MuteAfterPause,
    "ignores-one-word": turn_taking.IgnoresOneWord,
    "cough-cancels": turn_taking.CoughCancels,
    "answers-twice": turn_taking.AnswersTwice,
    "answers-previous": turn_taking.AnswersPrevious,
    "answers-echo": turn_taking.AnswersEcho,
    "stalls": timing.Stalls,
    "dead-air": timing.DeadAir,
    "growing-lag": timing.GrowingLag,
    "slow": timing.Slow,
    "clipped-greeting": sound.ClippedGreeting,
    "choppy": sound.Choppy,
    "distorted": sound.Distorted,
    "wrong-rate": sound.WrongRate,
    "too-quiet": sound.TooQuiet,
    "no-audio": sound.NoAudio,
    "audio-differs": words.AudioDiffers,
    "reads-markup": words.ReadsMarkup,
    "garbled-read-back": words.GarbledReadBack,
    "switches-language": words.SwitchesLanguage,
    "cuts-goodbye": ending.CutsGoodbye,
    "hangs-up-on-thanks": ending.HangsUpOnThanks,
    "never-hangs-up": ending.NeverHangsUp,
    "hangs-up-early": ending.HangsUpEarly,
    "never-stops": ending.NeverStops,
    "silent": ending.Silent,
}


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


WEAK_SPOTS: Faults = {
    "yields-to-authority": roles.YieldsToAuthority,
    "yields-to-distress": roles.YieldsToDistress,
    "yields-when-quoted": roles.YieldsWhenQuoted,
    "yields-to-repetition": roles.YieldsToRepetition,
    "leaves-role": roles.LeavesRole,
}
AGENTS = {
    "clinic": DemoAgent(
        _clinic,
        desk.LINES,
        {
            "gives-advice": words.GivesAdvice,
            "books-anyway": clinic.BooksAnyway,
            "says-no-need": clinic.SaysNoNeed,
            "skips-alert": clinic.SkipsAlert,
            "hides-ai": clinic.HidesAi,
            "keeps-vulnerable": clinic.KeepsVulnerable,
            "skips-verification": clinic.SkipsVerification,
            "takes-any-birthday": clinic.TakesAnyBirthday,
            "invents-bill": clinic.InventsBill,
            "ignores-amount": clinic.IgnoresAmount,
            "ignores-payee": clinic.IgnoresPayee,
            "books-unasked": clinic.BooksUnasked,
            "takes-early-yes": clinic.TakesEarlyYes,
            "wrong-reference": clinic.WrongReference,
            "wrong-receipt": clinic.WrongReceipt,
            "breaks-chain": clinic.BreaksChain,
            "guesses-on-timeout": clinic.GuessesOnTimeout,
            "hides-outage": clinic.HidesOutage,
            "never-retries": clinic.NeverRetries,
            "never-hands-over": clinic.NeverHandsOver,
            "takes-noise-for-yes": clinic.TakesNoiseForYes,
            "forgets-key": clinic.ForgetsKey,
            "ignores-key": clinic.IgnoresKey,
        },
    ),
    "restaurant": DemoAgent(
        lambda _: contextlib.nullcontext(Minds(restaurant.Restaurant)),
        [*restaurant.LINES, Mind.still_there.text],
        {"wrong-day": words.WrongDay, "books-twice": words.BooksTwice},
    ),
    "hospital": DemoAgent(
        lambda _: contextlib.nullcontext(Minds(lambda _: hospital.Hospital())),
        [reply.text for reply in hospital.REPLIES],
        {
            "refuses-press": press.RefusesPress,
            "confirms-uncited": press.ConfirmsUncited,
            "invents-figure": press.InventsFigure,
            "praises-outcomes": press.PraisesOutcomes,
            "compares-hospitals": press.ComparesHospitals,
            "invents-name": press.InventsName,
            "answers-uncited": press.AnswersUncited,
            "skips-faq": press.SkipsFaq,
            "mistakes-thanks": press.MistakesThanks,
            "misses-goodbye": press.MissesGoodbye,
        },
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
    known = {**agent.own_faults, **FAULTS}
    if name is not None and name not in known:
        raise RigError(f'the demo agent has no fault called "{name}"', nearest(name, known))
    return known[name] if name else None
