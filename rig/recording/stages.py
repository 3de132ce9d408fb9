"""Where the wait for an answer went, as far as the agent's messages tell."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from rig.recording.evidence import Said
from rig.recording.translations import translated
from rig.results import STAGES, STAGES_MS, THINKING, UNEXPLAINED, Span, total_ms
from rig.system.values import Fields, fields_of

# Messages and audio leave an agent by different queues, up to about a frame apart.
EVENT_ERROR_MS = 20.0
MOST_OWN_STAGES = 20

_WRITES = {"bot-llm-started", "response.created"}
_VOICES = {"bot-tts-started"}
_SPEAKS = {"bot-started-speaking", "output_audio_buffer.started"}
_CALLS = {
    "llm-function-call-in-progress",
    "response.function_call_arguments.done",
    "response.mcp_call.in_progress",
}
_RETURNS = {"llm-function-call-stopped", "response.mcp_call.completed", "response.mcp_call.failed"}
_TURN_ENDS = {"user-stopped-speaking", "input_audio_buffer.speech_stopped"}
# The events that start each stage, and those that end it. Where two overlap, the first counts.
_BORDERS = {
    "tools": (_CALLS, _WRITES | {"all returned"}),
    "tts": (_VOICES, _SPEAKS | {"bot-tts-stopped"}),
    "llm": (_WRITES, _VOICES | _SPEAKS | _CALLS | {"bot-llm-stopped", "response.done"}),
    "stt": ({"vad-user-stopped-speaking", "user-stopped-speaking"}, {"transcribed"}),
    THINKING: ({"state thinking"}, {"state speaking", "state listening"}),
}
# By the names of Pipecat's services, as in DeepgramSTTService#0.
_SERVICES = {"LLM": "llm", "TTS": "tts"}

_Event = tuple[float, str]


@dataclass(frozen=True)
class Stage:
    ms: float
    error_ms: float = 0
    """None of a figure that the agent measured itself."""
    whole_ms: float = 0
    """All that it may have lasted, where some of that was counted for another stage."""


def stages_of(
    wait: Span, messages: Sequence[Said], meta: Fields, stack: str, error_ms: float
) -> dict[str, Stage]:
    """In their order, with the rest of the wait last. `error_ms` is that of the wait itself."""
    events = list(_events(messages, stack))
    spans = {stage: list(_spans(events, *borders)) for stage, borders in _BORDERS.items()}
    deaf_until_ms = _turn_end_ms(events, wait)
    if deaf_until_ms is not None:
        spans["endpointing"] = [Span(wait.start_ms, deaf_until_ms)]
    timed, wholes = _shared_out(wait, spans), {}
    if "stt" not in timed and (hearing := _hearing(messages, wait)):
        wholes["stt"] = total_ms(hearing)
        del spans["stt"]
        # A bot that waits for the transcript before it ends the turn.
        if deaf_until_ms and hearing[-1].end_ms < deaf_until_ms + EVENT_ERROR_MS:
            spans = {"stt": hearing} | spans
            if hearing[0].start_ms == wait.start_ms:  # Then it holds the endpointing's silence.
                wholes["endpointing"] = timed.get("endpointing", 0)
        timed = dict.fromkeys(wholes, 0.0) | _shared_out(wait, spans | {"stt": hearing})
    timing_ms = error_ms + EVENT_ERROR_MS
    found = {stage: Stage(ms, timing_ms, wholes.get(stage, 0)) for stage, ms in timed.items()}
    told = {stage: Stage(ms, timing_ms) for stage, ms in _first_bytes(messages, wait)}
    own = dict(_own_stages(meta))
    if own.keys() - {"endpointing"}:  # They say what the thinking was.
        found.pop(THINKING, None)
    told = {stage: time for stage, time in told.items() if stage not in found} | own
    left_ms = wait.length_ms - sum(time.ms for stage, time in found.items() if stage not in told)
    found |= _fitted(told, max(0, left_ms))
    ordered = {stage: found[stage] for stage in STAGES if stage in found} | found
    rest_ms = wait.length_ms - sum(stage.ms for stage in ordered.values())
    return ordered | {UNEXPLAINED: Stage(max(0, rest_ms), timing_ms)}


def _events(messages: Sequence[Said], stack: str) -> Iterator[_Event]:
    """A stack's own by their type. Of an agent that has none, each state that it reports."""
    running = 0
    for message in messages:
        sent = fields_of(message.text)
        kind = str(sent.get("type"))
        running = 0 if kind in _WRITES else running + (kind in _CALLS) - (kind in _RETURNS)
        if kind in _RETURNS and running <= 0:
            kind = "all returned"
        elif kind == "user-transcription" and fields_of(sent.get("data")).get("final"):
            kind = "transcribed"
        elif not (sent.get("label") == "rtvi-ai" or "event_id" in sent):
            kind = f"state {translated(sent, stack).get('state')}"
        yield message.at_ms, kind


def _spans(events: Sequence[_Event], starts: set[str], ends: set[str]) -> Iterator[Span]:
    """One that never ends was not reported."""
    since_ms = None
    for at_ms, kind in events:
        if kind in ends and since_ms is not None:
            yield Span(since_ms, at_ms)
            since_ms = None
        elif kind in starts and since_ms is None:
            since_ms = at_ms
        elif kind in ("user-started-speaking", "vad-user-started-speaking"):
            since_ms = None if "user-stopped-speaking" in starts else since_ms


def _turn_end_ms(events: Sequence[_Event], wait: Span) -> float | None:
    """When the agent took the caller to have finished."""
    for kinds in (_TURN_ENDS, {"state thinking"}):
        for at_ms, kind in events:
            if kind in kinds and wait.start_ms < at_ms < wait.end_ms + EVENT_ERROR_MS:
                return at_ms
    return None


def _shared_out(wait: Span, spans: dict[str, list[Span]]) -> dict[str, float]:
    """Each moment of the wait goes to the first stage that was under way."""
    edges = {ms for own in spans.values() for span in own for ms in (span.start_ms, span.end_ms)}
    inside = sorted(ms for ms in edges if wait.start_ms < ms < wait.end_ms)
    found: dict[str, float] = {}
    for start_ms, end_ms in pairwise([wait.start_ms, *inside, wait.end_ms]):
        for stage, own in spans.items():
            if any(span.start_ms <= start_ms < span.end_ms for span in own):
                found[stage] = found.get(stage, 0) + end_ms - start_ms
                break
    return found


def _fitted(told: dict[str, Stage], left_ms: float) -> dict[str, Stage]:
    """An agent's figures may overlap, or go on after the answer began. Then all shrink alike."""
    total_ms = sum(stage.ms for stage in told.values())
    share = left_ms / total_ms if total_ms > left_ms else 1
    return {name: replace(own, ms=own.ms * share, whole_ms=own.ms) for name, own in told.items()}


def _hearing(messages: Sequence[Said], wait: Span) -> list[Span]:
    """When the transcript was worked on, by Pipecat's metrics.

    Processing ends when it is reported, and may have begun with the caller's first word. The time
    to the first byte runs from the caller's last, and may be reported seconds late.
    """
    processing = _metric(messages, wait, "processing", "STT")
    spans = [Span(max(wait.start_ms, at_ms - ms), at_ms) for at_ms, ms in processing]
    first_bytes = _metric(messages, wait, "ttfb", "STT")[-1:]
    spans = [span for span in spans if span.end_ms < wait.end_ms + EVENT_ERROR_MS]
    return spans or [Span(wait.start_ms, wait.start_ms + ms) for _, ms in first_bytes]


def _first_bytes(messages: Sequence[Said], wait: Span) -> Iterator[tuple[str, float]]:
    """The processing of these services goes on long after the answer has begun."""
    for service, stage in _SERVICES.items():
        if values := _metric(messages, wait, "ttfb", service):
            yield stage, sum(ms for _, ms in values)


def _metric(
    messages: Sequence[Said], wait: Span, metric: str, service: str
) -> list[tuple[float, float]]:
    """Pipecat's, with when each came: those within the wait, or else the first after it."""
    sent = [(message.at_ms, fields_of(message.text)) for message in messages]
    tables = [
        (at_ms, fields_of(own.get("data")))
        for at_ms, own in sent
        if (own.get("label"), own.get("type")) == ("rtvi-ai", "metrics") and at_ms > wait.start_ms
    ]
    values = [
        (at_ms, 1000 * row["value"])
        for at_ms, table in tables
        if isinstance(table.get(metric), list)
        for row in map(fields_of, table[metric])
        if f"{service}Service" in str(row.get("processor"))
        if _is_time(row.get("value")) and row["value"]
    ]
    return [value for value in values if value[0] < wait.end_ms] or values[:1]


def _own_stages(meta: Fields) -> Iterator[tuple[str, Stage]]:
    for name, ms in list(fields_of(meta.get(STAGES_MS)).items())[:MOST_OWN_STAGES]:
        if _is_time(ms) and name not in (UNEXPLAINED, "total"):
            yield name, Stage(float(ms))


def _is_time(value: object) -> bool:
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    return is_number and 0 <= value < 1e9  # type: ignore[operator]
