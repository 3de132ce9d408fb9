"""Where the wait went. The messages have the shapes that the stacks send."""

import pytest

from rig.stats.latencies import summarise
from rig.stats.repeats import agent_hearing
from tests.support.speech import HOURS, MOMENT
from tests.support.virtual import VirtualAgent, says

pytestmark = pytest.mark.usefixtures("hears_once")


def rtvi(kind, **data):
    return {"label": "rtvi-ai", "type": kind, "data": data}


def openai(kind):
    return {"event_id": "e", "type": kind}


def metric(kind, processor, seconds):
    return rtvi("metrics", **{kind: [{"processor": processor, "value": seconds}]})


PIPECAT = (
    (400, rtvi("user-stopped-speaking")),
    (550, rtvi("user-transcription", text="When are you open", final=True)),
    (560, rtvi("bot-llm-started")),
    (1460, rtvi("bot-tts-started")),
    (1700, rtvi("bot-started-speaking")),
    (2500, rtvi("bot-llm-stopped")),
)
HEARS_FIRST = (
    (690, metric("ttfb", "WhisperSTTService#0", 0.69)),
    (690, metric("processing", "WhisperSTTService#0", 0.3)),
    (700, rtvi("user-transcription", text="When are you open", final=True)),
    (700, rtvi("user-stopped-speaking")),
)
METRICS = (
    (300, metric("ttfb", "OpenAILLMService#0", 0)),
    (900, metric("ttfb", "DeepgramSTTService#0", 0.2)),
    (900, metric("ttfb", "OpenAILLMService#0", 0.9)),
    (900, metric("ttfb", "CartesiaTTSService#0", 0.1)),
    (2400, metric("ttfb", "CartesiaTTSService#0", 0.4)),
)
# Its processing began with the caller's first word, 2 s before the wait.
HEARS_ALL_ALONG = (
    (300, metric("processing", "GeminiSTTService#0", 2.3)),
    (800, rtvi("user-stopped-speaking")),
)
TELLS_LATE = (
    (800, rtvi("user-stopped-speaking")),
    (800, rtvi("bot-llm-started")),
    (1700, rtvi("bot-started-speaking")),
    (2300, metric("ttfb", "DeepgramSTTService#0", 0.3)),
)
TOO_MUCH = ((300, {"stages_ms": {"llm": 2400, "tts": 1200}}),)
OPENAI = (
    (500, openai("input_audio_buffer.speech_stopped")),
    (500, openai("response.created")),
    (800, openai("response.function_call_arguments.done")),
    (820, openai("response.done")),
    (1300, openai("response.created")),
    (1700, openai("output_audio_buffer.started")),
)
LIVEKIT = ((600, {"state": "thinking"}), (1700, {"state": "speaking"}))
OWN = ((300, {"stages_ms": {"llm": 900, "rag": 200, "total": 1100, "tts": "fast", "stt": -1}}),)


@pytest.fixture
def turn(call):
    def place(told, expect="{}", parts=(HOURS,), **options):
        agent = VirtualAgent(says(*parts, after_ms=1800, tells_later=told))
        text = f"turns: [{{say: 'When are you open?', expect: {expect}}}]"
        return call(text, agent, **options).turns[0]

    return place


@pytest.mark.parametrize(
    ("told", "stages"),
    [
        (PIPECAT, {"endpointing": 400, "stt": 150, "llm": 900, "tts": 240, "unexplained": 110}),
        (HEARS_FIRST, {"endpointing": 400, "stt": 300, "unexplained": 1100}),
        (METRICS, {"stt": 200, "llm": 900, "tts": 100, "unexplained": 600}),
        (OPENAI, {"endpointing": 500, "llm": 700, "tools": 500, "unexplained": 100}),
        (LIVEKIT, {"endpointing": 600, "thinking": 1100, "unexplained": 100}),
        (OWN, {"llm": 900, "rag": 200, "unexplained": 700}),
        (OWN + LIVEKIT, {"endpointing": 600, "llm": 900, "rag": 200, "unexplained": 100}),
        (HEARS_ALL_ALONG, {"endpointing": 500, "stt": 300, "unexplained": 1000}),
        (TELLS_LATE, {"endpointing": 500, "stt": 300, "llm": 900, "unexplained": 100}),
        (TOO_MUCH, {"llm": 1200, "tts": 600, "unexplained": 0}),
        ((), {"unexplained": 1800}),
    ],
)
def test_each_stack_tells_its_stages(turn, told, stages):
    found = turn(told).stages_ms
    assert (list(found), found) == (list(stages), pytest.approx(stages, abs=10))


@pytest.mark.parametrize(
    ("told", "budget", "verdict"),
    [
        (PIPECAT, "llm: 1000", "pass"),
        (PIPECAT, "llm: 800", "fail"),
        (PIPECAT, "llm: 910", "unsure"),
        (PIPECAT, "lmm: 800", "unsure"),
        (PIPECAT, "unexplained: 50", "fail"),
        (OWN, "llm: 900", "pass"),
        (OWN, "rag: 199", "fail"),
        (LIVEKIT, "llm: 1200", "pass"),
        (LIVEKIT, "llm: 800", "unsure"),
        (OWN, "tools: 100", "unsure"),
        (((300, {"tools": []}),), "tools: 100", "pass"),
        (((300, {"tools": ["book"]}),), "tools: 100", "unsure"),
        (TELLS_LATE, "endpointing: 600", "unsure"),
        (TELLS_LATE, "endpointing: 900", "pass"),
        (TOO_MUCH, "llm: 1000", "fail"),
        (TOO_MUCH, "llm: 2000", "unsure"),
        ((), "llm: 5000", "unsure"),
    ],
)
def test_a_stage_is_held_to_its_budget(turn, told, budget, verdict):
    (check,) = turn(told, f"{{max_stage_ms: {{{budget}}}}}").checks
    assert check.verdict == verdict


def test_a_tool_behind_a_holding_phrase_counts_whole(turn):
    told = (
        (1700, rtvi("llm-function-call-in-progress", tool_call_id="a")),
        (1700, rtvi("llm-function-call-in-progress", tool_call_id="b")),
        (1750, rtvi("bot-tts-started")),
        (1790, rtvi("bot-started-speaking")),
        (2000, rtvi("llm-function-call-stopped", tool_call_id="a")),
        (4700, rtvi("llm-function-call-stopped", tool_call_id="b")),
    )
    found = turn(told, "{max_stage_ms: {tools: 2000}}", (MOMENT, 2500, HOURS), model="base")
    assert (found.verdict, found.stages_ms["tools"]) == ("fail", pytest.approx(3000, abs=10))
    assert sum(found.stages_ms.values()) == pytest.approx(found.answer_latency_ms, abs=1)


def test_the_greeting_inherits_no_budget_and_a_run_has_percentiles(call):
    agent = VirtualAgent(says(HOURS, after_ms=1800, tells_later=OWN), greeting=says(HOURS))
    placed = call("greeting:\nexpect: {max_stage_ms: {llm: 1000}}\nturns: [say: Hello.]", agent)
    assert placed.verdict == "pass"
    assert summarise([placed]).stages["llm"].p50.ms == 900


@pytest.mark.parametrize(
    ("value", "rule", "verdict"),
    [
        (0.8, "at_least: 0.8", "pass"),
        (0.79, "at_least: 0.8", "fail"),
        ("12", "at_least: 2, at_most: 12", "pass"),
        (13, "at_least: 2, at_most: 12", "fail"),
        (-3, "at_most: -2.5", "pass"),
        *((value, "at_most: 5", "unsure") for value in ("fast", None, True, [1], "NaN")),
    ],
)
def test_meta_compares_numbers(turn, value, rule, verdict):
    assert turn(((300, {"n": value}),), f"{{meta: {{n: {{{rule}}}}}}}").verdict == verdict


def test_what_the_agent_heard_is_counted_by_line(call):
    def heard(line, *texts):
        replies = [says(HOURS, tells={"caller_text": text} if text else None) for text in texts]
        text = "turns: [say: 'I am in room twelve, [pause 200] by e-mail.', say: Move my visit.]"
        return call(text, VirtualAgent(*replies)).model_copy(update={"line": line})

    calls = [
        heard("clean", "i'm in room 12 by email", "Move my visit"),
        heard("phone", "I am in Rome 13 by e-mail", None),
        heard("street", None, None),
    ]
    assert [turn.caller.heard for turn in calls[1].turns] == ["I am in Rome 13 by e-mail", ""]
    assert [(one.line, one.words, one.word_errors) for one in agent_hearing(calls)] == [
        ("clean", 12, 0),
        ("phone", 12, 5),
    ]


def test_an_early_hang_up_is_marked_where_it_came(call):
    agent = VirtualAgent(says(HOURS, hangs_up_after_ms=500))
    turn = call("turns: [say: Hello., say: Goodbye.]", agent).turns[0]
    assert turn.checks[-1].start_ms == pytest.approx(turn.agent.end_ms + 500, abs=80)
