"""A recorded call as a persona: the caller's turns as they were, and checks to start from."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from statistics import median
from typing import Any, cast

from rig.audio.files import wav_bytes
from rig.audio.samples import Samples, during
from rig.audio.speech.edges import Speech
from rig.checks.values import LONGEST_MS
from rig.hearing.answers import stretches_opened
from rig.hearing.transcript import Transcript
from rig.hearing.whisper import load_whisper
from rig.importers.persona_file import write_persona
from rig.languages.scripts import LATIN_MARKS
from rig.meaning.fillers import Fillers, Part
from rig.persona.schema import LONGEST_LINE, VOICE_FILES
from rig.privacy.masks import has_private_number, zeroed
from rig.recording.evidence import Setup
from rig.recording.folder import slug
from rig.results import Span, clock
from rig.scoring.recorded_turns import recorded_turns
from rig.system import progress
from rig.system.errors import RigError
from rig.timeline.turns import TimedTurn, Timeline

ANY_VOICE = "auto"
# Kept beside a turn's speech, so that no soft sound at its edge is lost.
MARGIN_MS = 120
# A voice pauses for less by itself.
PAUSE_MS = 350
# People start this far into another's last word without meaning to interrupt, and an agent may
# draw breath for as long.
OVERLAP_MS = 250
# The rig's caller takes about the first to reply. A caller who took the second kept silent.
USUAL_WAIT_MS, LONG_WAIT_MS = 1000, 3000
# A drafted budget leaves this much room over the recording's usual latency.
ROOM, LEAST_BUDGET_MS = 1.5, 1500
# A drafted phrase has so many words, each of them this likely, as a logarithm.
PHRASE_WORDS, SURE_ABOVE = (4, 3, 2), -0.25
# An unanswered last turn of no more words than this is a goodbye.
GOODBYE_WORDS = 3


@dataclass
class Draft:
    persona: dict[str, Any]
    sounds: dict[str, bytes] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)
    """What whoever edits it should know."""


def import_recording(
    channels: tuple[Samples, Samples],
    setup: Setup,
    source: Path,
    out: Path,
    voice: str | None,
    *,
    whisper_only: bool = False,
) -> Draft:
    """With a `voice` the words are spoken anew, and none of the recording is kept.

    So it is in a call with a private number, where any clip may hold digits that were not heard.
    """
    assert setup.model
    assert setup.language
    whisper, language = load_whisper(setup.model), setup.language
    if setup.mix and not setup.mix.are_sides_known:
        hint = "Add --first-speaker agent, or --first-speaker caller."
        raise RigError(f"{source} is a mono mix, and its words do not show who is who", hint)

    def hear(samples: Samples, speech: Sequence[Span]) -> Transcript:
        return Transcript(whisper, samples, speech, language, whisper_only=whisper_only)

    fillers = Fillers(language).with_model(may_download=not whisper_only)
    timeline, said = recorded_turns(channels, setup.mix, None, hear, fillers)
    draft = Draft({"language": language}, remarks=[setup.damage] if setup.damage else [])
    if voice not in (None, ANY_VOICE):
        is_file = str(voice).endswith(VOICE_FILES)
        draft.persona["voice"] = {"name": str(Path(str(voice)).absolute()) if is_file else voice}
    draft.persona["expect"] = {"max_latency_ms": _budget_ms(timeline)}
    greeting, turns = timeline.turns[0], list[dict[str, Any]]()
    replies = [hear(timeline.agent, turn.reply) for turn in timeline.turns]
    by_caller, by_agent = ([transcript.text for transcript in side] for side in (said, replies))
    is_private = has_private_number(by_caller, by_agent, language)
    if is_private:
        voice = voice or ANY_VOICE
        draft.remarks.append(
            "This call may hold a card, an account or a code, so its numbers became zeros and no "
            "audio was kept. Put test numbers in their place."
        )

    def shown(heard: Transcript) -> list[str]:
        words = [word.text for word in heard.words]
        return zeroed(words, language) if is_private else words

    # Whether each reply was cut short, by the next turn or by the end of the recording.
    are_cut = [*map(_cuts_in, replies, timeline.turns[1:]), not timeline.turns[-1].whole]
    if greeting.reply:
        draft.persona["greeting"] = _of_reply(replies[0], shown(replies[0]), is_cut=are_cut[0])
        # A recording does not show how soon after the connection it came.
        draft.persona["greeting"].setdefault("expect", {})["max_latency_ms"] = None
    for (before, turn), words in zip(pairwise(timeline.turns), said, strict=True):
        progress.status(f"Hearing turn {turn.index} of {len(said)}")
        at, text = clock(turn.caller.start_ms), _typed("".join(shown(words)))
        is_goodbye = turn is timeline.turns[-1] and len(text.split()) <= GOODBYE_WORDS
        if (is_goodbye and not turn.reply and turns) or (voice and not text):
            draft.remarks.append(f'Left out: the caller\'s "{text}" at {at}, which asks nothing.')
            continue
        if words.is_doubtful or turn.speaker_doubt:
            doubt = turn.speaker_doubt or "its words were hard to hear"
            draft.remarks.append(f"Listen to the turn at {at}: {doubt}.")
        turns += _silence(before, turn)
        if voice:
            own: dict[str, Any] = {"say": _with_pauses(words, shown(words))}
        else:
            name = f"{slug(out.stem)}/turn-{turn.index:02}.wav"
            draft.sounds[name] = wav_bytes(during(channels[0], turn.caller.widened(MARGIN_MS)))
            own = {"play": name} | ({"words": text} if text else {})
        if are_cut[before.index]:
            own["interrupt_after_ms"] = round(turn.caller.start_ms - before.reply[0].start_ms)
        reply = replies[turn.index]
        turns.append(own | _of_reply(reply, shown(reply), is_cut=are_cut[turn.index]))
    if not turns:
        hint = "If the caller is on the right, add --caller-channel right."
        raise RigError(f"{source} holds no turn of the caller", hint)
    draft.persona["turns"] = turns
    remark = "The checks are drafts from what the agent did then, right or wrong. Edit them."
    write_persona(draft.persona, source, out, sounds=draft.sounds, remark=remark)
    return draft


def _budget_ms(timeline: Timeline) -> int:
    """By the usual turn, so that one that was far slower fails it."""
    latencies_ms = [own.latency.ms for own in timeline.turns if own.latency and own.latency.ms > 0]
    usual_ms = median(latencies_ms) if latencies_ms else 0
    return min(LONGEST_MS, max(LEAST_BUDGET_MS, math.ceil(ROOM * usual_ms / 500) * 500))


def _cuts_in(reply: Transcript, turn: TimedTurn) -> bool:
    """An agent that gives way at once leaves little overlap, but its sentence unfinished."""
    if not reply.speech or turn.caller.start_ms < reply.speech[0].start_ms:
        return False
    overlap_ms = reply.speech[-1].end_ms - turn.caller.start_ms
    is_finished = re.search(r"[^.][.?!]$", reply.text.translate(LATIN_MARKS))
    return overlap_ms > (OVERLAP_MS if is_finished else -OVERLAP_MS)


def _silence(before: TimedTurn, turn: TimedTurn) -> list[dict[str, Any]]:
    waited_ms = turn.caller.start_ms - before.reply[-1].end_ms if before.reply else 0
    silence_ms = min(LONGEST_MS, int(round(waited_ms - USUAL_WAIT_MS, -2)))
    return [{"silence_ms": silence_ms}] if waited_ms > LONG_WAIT_MS else []


def _with_pauses(said: Transcript, shown: Sequence[str]) -> str:
    speech = cast(Sequence[Speech], said.speech)
    pauses_ms = {after: after.start_ms - before.end_ms for before, after in pairwise(speech)}
    marks = {
        at: pauses_ms[span]
        for at, span in stretches_opened(said, speech).items()
        if at and pauses_ms[span] > PAUSE_MS
    }
    cuts = [0, *sorted(marks), len(said.words)]
    text = ""
    for first, stop in pairwise(cuts):
        part = _typed("".join(shown[first:stop]))
        text += f" [pause {round(marks[first], -1):.0f}] {part}" if text and part else part
    return text


def _of_reply(reply: Transcript, shown: Sequence[str], *, is_cut: bool) -> dict[str, Any]:
    phrase = None if is_cut or reply.is_doubtful else _telling_phrase(reply, shown)
    text = "".join(shown).strip()
    then = f"Then, the agent said: {text}" if text else "Then, no reply was heard."
    return ({"expect": {"says": phrase}} if phrase else {}) | {"notes": then}


def _telling_phrase(reply: Transcript, shown: Sequence[str]) -> str | None:
    """The longest run of plain, clearly heard words that does more than hold the line."""
    words = [word.text.strip() for word in reply.words]
    clauses = Fillers(reply.language).with_model(may_download=False).clauses(words)
    starts = [*(clause.first for clause in clauses), len(words)]
    holding = {
        at
        for clause, stop in zip(clauses, starts[1:], strict=True)
        if clause.part in (Part.HOLDING, Part.ACKNOWLEDGEMENT)
        for at in range(clause.first, stop)
    }

    def is_plain(at: int, is_last: bool) -> bool:
        bare = words[at].rstrip(".,!?") if is_last else words[at]
        is_sure = reply.words[at].log_chance > SURE_ABOVE and reply.whisper.rarity(bare) == 1
        return bare.isalpha() and is_sure and at not in holding and shown[at].strip() == words[at]

    for count in PHRASE_WORDS:
        runs = (range(first, first + count) for first in range(len(words) - count + 1))
        plain = [run for run in runs if all(is_plain(at, at == run[-1]) for at in run)]
        if plain:
            return max(map(reply.quote, plain), key=len)
    return None


def _typed(text: str) -> str:
    """Less what a persona would read as a placeholder or a pause. Empty with no word in it."""
    plain = " ".join(re.sub(r"[{}\[\]\ufffd]", " ", text).split())[:LONGEST_LINE]
    return plain if any(map(str.isalnum, plain)) else ""
