"""Each demo agent, and the faults that can be planted in it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from rig.demo import clinic, hospital, restaurant
from rig.demo.conversation import Conversation
from rig.demo.faults import ending, interruption, press, sound, timing, turn_taking, words
from rig.demo.mind import STILL_THERE, Mind
from rig.errors import RigError, nearest

Faults = Mapping[str, type[Conversation]]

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
class DemoAgent:
    new_mind: Callable[[int], Mind]
    """From a seed."""
    lines: Sequence[str]
    """What can be rendered before a call."""
    own_faults: Faults
    language: str = "en"
    cues: Sequence[str] = ()
    """Words that it finds by their sound, for a language in which Whisper is too slow."""


AGENTS = {
    "clinic": DemoAgent(
        lambda _: clinic.Clinic(),
        [reply.text for reply in (*clinic.REPLIES, STILL_THERE)],
        {"gives-advice": words.GivesAdvice},
    ),
    "restaurant": DemoAgent(
        restaurant.Restaurant,
        [*restaurant.LINES, STILL_THERE.text],
        {"wrong-day": words.WrongDay, "books-twice": words.BooksTwice},
    ),
    "hospital": DemoAgent(
        lambda _: hospital.Hospital(),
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
}


def find_agent(name: str, fault: str | None) -> tuple[DemoAgent, type[Conversation]]:
    if name not in AGENTS:
        raise RigError(f'no demo agent is called "{name}"', nearest(name, AGENTS))
    known = {**AGENTS[name].own_faults, **FAULTS}
    if fault is not None and fault not in known:
        raise RigError(f'the demo agent has no fault called "{fault}"', nearest(fault, known))
    return AGENTS[name], known[fault] if fault else Conversation
