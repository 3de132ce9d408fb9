"""A persona's turns and answers as sound, made ready before the call."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, chain

import numpy as np

from rig.audio.files import read_mono
from rig.audio.keypad import beep, tones
from rig.audio.line import coloured
from rig.audio.samples import Samples, silence, to_ms
from rig.audio.speech.edges import find_speech, sounding
from rig.call.cue import Cue
from rig.call.goals.moves import speed_of
from rig.call.read_back import speak_clearly
from rig.checks.catalogue import keys_with
from rig.checks.context import STAYS_OPEN_MS
from rig.checks.declaration import Trait
from rig.checks.placeholders import Drawn
from rig.persona.course import course
from rig.persona.schema import PAUSE, VOICE_FILES, Persona, Utterance
from rig.persona.steps import Step, has_text, in_text, steps, within
from rig.persona.surroundings import Line
from rig.results import ASKING, Span
from rig.system.errors import RigError
from rig.voices.choice import Speaker, choose_speaker
from rig.voices.speech import speak


@dataclass(frozen=True)
class Script:
    persona: Persona
    data: Drawn
    speaker: Speaker | None
    """None if the persona only plays files."""
    speech: dict[tuple[str, float | None], Samples]
    """Each text at the speed that its turn sets, if it does."""
    files: dict[str, tuple[Samples, Span]]
    """Each with the edges of its speech."""
    line: Line = field(default_factory=Line)
    line_noise: Samples | None = None
    is_text: bool = False
    _on_line: dict[tuple[object, ...], Samples] = field(default_factory=dict, init=False)

    @property
    def cues(self) -> list[Cue]:
        """The greeting's and each turn's."""
        return [self.cue(step) for step in course(self.persona, self.data)]

    def cue(self, step: Step) -> Cue:
        """The samples are as the line colours them. The edges stay those of the clean clip."""
        samples, turns = self.on_line(step.turn), len(self.persona.turns)
        aloud = None if self.is_text else step.turn
        played = aloud.play if aloud and step.kind == "speech" else None
        step = in_text(step)[0] if self.is_text else step
        doing = f"turn {step.scripted} of {turns}" if step.index else "greeting"
        following = next(iter(self.persona.turns[step.scripted :]), None)
        # A late write must count in its own turn, and so not in the next one either.
        is_watched = _checks_ledger(step) or (step.index and step.scripted + 1 in self._on_ledger)
        edges = self.files[played][1] if played else Span(0, to_ms(len(samples)))
        hands_on = any(within(step.expect, "transfers"))
        records = bool(step.turn and step.turn.beep)
        keys = [self.data.written(typed) for typed in within(step.expect, "presses")]
        return Cue(
            index=step.index,
            samples=samples,
            edges=replace(edges, end_ms=to_ms(len(samples))) if records else edges,
            spoken=step.kind in ASKING,
            needs_reply=step.needs_reply,
            timeout_ms=step.timeout_ms,
            is_timeout_set=step.is_timeout_set,
            pause_ms=step.pause_ms,
            least_pause_ms=step.least_pause_ms,
            limit_ms=step.limit_ms,
            linger_ms=self._linger_ms(step) if step.scripted == turns or hands_on else 0,
            keys=self.data.written(step.turn.dtmf or "") if step.turn else "",
            steers=step.steers,
            pauses=self._pauses(aloud) if aloud and aloud.say else (),
            interrupts=step.interrupts,
            is_deaf=not (step.index or step.needs_reply) and bool(following and following.beep),
            records=records,
            awaits_keys=max(map(len, keys), default=0),
            cut_after_ms=following.interrupt_after_ms if following else None,
            cut_on_words=bool(following and following.interrupt_on),
            echo_db=step.turn.echo_db if step.turn else None,
            settles=bool(is_watched and following and not following.interrupts),
            backend_fault=step.turn.backend_fault if step.turn else None,
            text=step.text,
            typed=_typed(step),
            status=f"Calling as {self.persona.name}: {doing}",
        )

    @cached_property
    def _on_ledger(self) -> set[int]:
        """The turns that check it."""
        return {step.index for step in steps(self.persona) if _checks_ledger(step)}

    def on_line(self, turn: Utterance | None) -> Samples:
        """A turn's clip through the line's filters. Kept, since a live call cannot wait."""
        if turn is None or self.is_text:
            return silence(0)
        line = self.line
        key = tuple(getattr(turn, key) for key in (*Utterance.kinds, "speed", "gain_db", "beep"))
        if key not in self._on_line:
            gain_db = line.gain_db + turn.gain_db
            clip = np.concatenate([self.clip(turn), beep()]) if turn.beep else self.clip(turn)
            self._on_line[key] = coloured(clip, gain_db, line.low_cut_hz, line.muffle_hz)
        return self._on_line[key]

    def clip(self, turn: Utterance | None) -> Samples:
        if turn and turn.say:
            return np.concatenate(self._parts(turn))
        if turn and turn.dtmf:
            return tones(self.data.written(turn.dtmf))
        name = (turn.play or turn.noise) if turn else None
        if name:
            return self.files[name][0]
        return silence(turn.silence_ms or 0 if turn else 0)

    def _parts(self, turn: Utterance) -> list[Samples]:
        """A line's speech and its pauses, in turn."""
        first, *rest = (self.speech[text, turn.speed] for text in _phrases(turn, self.data))
        pauses = (silence(int(ms)) for ms in PAUSE.findall(turn.say or ""))
        return [first, *chain(*zip(pauses, rest, strict=True))]

    def _pauses(self, turn: Utterance) -> list[Span]:
        ends_ms = [to_ms(end) for end in accumulate(map(len, self._parts(turn)))]
        return list(map(Span, ends_ms[:-1:2], ends_ms[1::2]))

    def _linger_ms(self, step: Step) -> float:
        """No next turn will catch what the agent goes on to do after a long pause."""
        sets = step.expect, step.closing, self.persona.outcome
        hangs_up = [v for own in sets for v in within(own, *keys_with(Trait.WATCHES_THE_LINE))]
        is_composed = step.expect.get("not") and hangs_up
        if any(hangs_up) or is_composed:
            return max(step.timeout_ms, STAYS_OPEN_MS)
        if self.is_text:
            return STAYS_OPEN_MS if hangs_up else 0
        persona = self.persona
        forbids = step.expect.forbids or (step.closing and step.closing.forbids)
        is_judged = persona.role or persona.criteria or step.criteria or persona.before_tool
        has_outcome = any(value for _, value in persona.outcome)
        return STAYS_OPEN_MS if hangs_up or forbids or is_judged or has_outcome else 0


def render_script(
    persona: Persona,
    data: Drawn | None = None,
    *,
    improvises: bool = False,
    model: str | None = None,
) -> Script:
    """A caller who `improvises` needs a voice even if the persona has no line for one.

    With a Whisper `model`, each line is heard back.
    """
    data, utterances = data or persona.drawn({}), [*persona.turns, *persona.answers]
    lines = [(text, turn.speed) for turn in utterances if turn.say for text in _phrases(turn, data)]
    try:
        speaker = _speaker(persona) if lines or improvises else None
        speech = {
            (text, speed): _spoken(replace(speaker, speed=speed or speaker.speed), text, model)
            for text, speed in lines
            if speaker
        }
    except RigError as error:
        raise RigError(f"the voice of {persona.name}: {error.message}", error.hint) from error
    names = set(filter(None, (turn.play or turn.noise for turn in utterances)))
    sounds = {name: read_mono(persona.sound(name)) for name in names}
    files = {name: (samples, _speech_edges(samples)) for name, samples in sounds.items()}
    return Script(persona, data, speaker, speech, files)


def _typed(step: Step) -> str:
    is_line = step.kind == "speech" and has_text(step)
    return " ".join(PAUSE.sub(" ", step.text).removesuffix(" [beep]").split()) if is_line else ""


def _spoken(speaker: Speaker, text: str, model: str | None) -> Samples:
    return speak_clearly(speaker, text, model) if model else speak(speaker, [text])[0]


def _checks_ledger(step: Step) -> bool:
    return any(own and own.has(Trait.NEEDS_LEDGER) for own in (step.expect, step.closing))


def _phrases(turn: Utterance, data: Drawn) -> list[str]:
    """A line's parts between its pauses. A comma keeps the voice from falling as at an end."""
    *open_ended, last = (data.spoken(part.strip()) for part in PAUSE.split(turn.say or "")[::2])
    return [f"{part}," if part[-1].isalnum() else part for part in open_ended] + [last]


def _speaker(persona: Persona) -> Speaker:
    voice = persona.voices[0]
    is_file = voice.name and voice.name.endswith(VOICE_FILES)
    name = str(persona.file(voice.name)) if voice.name and is_file else voice.name
    speed = voice.speed * speed_of(persona.manner or "")
    return choose_speaker(persona.language, voice.engine, name, speed)


def _speech_edges(samples: Samples) -> Span:
    """The edges of the speech in a user's file, or of its sound if it holds no speech."""
    found = find_speech(samples)
    if found:
        return Span(found[0].start_ms, min(found[-1].end_ms, to_ms(len(samples))))
    loud = np.flatnonzero(sounding(samples))
    return Span(to_ms(int(loud[0])), to_ms(int(loud[-1]) + 1)) if len(loud) else Span(0, 0)
