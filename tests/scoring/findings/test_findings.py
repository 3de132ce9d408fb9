"""Findings on replies that were built to have one flaw, or to come close to having it."""

import numpy as np
import pytest
import soundfile

from rig.audio.codecs import Packet
from rig.audio.samples import RATE_HZ, amplified, resample, to_count
from rig.system.errors import RigError
from tests.support.speech import GREETING, HOURS, MOMENT, joined, spoken
from tests.support.virtual import VirtualAgent, says

pytestmark = pytest.mark.usefixtures("hears_once")

ASKS = "reply_pause_ms: 6000\nturns: [say: Your hours please.]"


def kinds(result):
    return sorted({finding.kind for finding in result.findings})


def chopped(samples):
    return joined(
        *(part for at in range(0, len(samples), 3200) for part in (samples[at : at + 3200], 50))
    )


def stalled(ms):
    loudest = int(np.abs(spoken(HOURS)).argmax())
    return joined(spoken(HOURS)[:loudest], ms, spoken(HOURS)[loudest:])


@pytest.mark.large
@pytest.mark.parametrize(
    ("parts", "found"),
    [
        (lambda: [HOURS], []),
        (lambda: [MOMENT, 2500, HOURS], []),
        (lambda: [MOMENT, 5000, HOURS], ["dead_air"]),
        (lambda: [4500, HOURS], ["dead_air"]),
        (lambda: [stalled(1000)], []),
        (lambda: [stalled(2000)], ["stall"]),
        (lambda: [chopped(spoken(HOURS))], ["choppy"]),
        (lambda: [amplified(spoken(HOURS), 30).clip(-1, 1) / 4], ["distorted"]),
        (lambda: [amplified(spoken(HOURS), -15)], []),
        (lambda: [amplified(spoken(HOURS), -27)], ["too_quiet"]),
    ],
)
def test_what_the_signal_alone_shows(call, parts, found):
    result = call(ASKS, VirtualAgent(says(*parts())))
    verdict = "pass" if found in ([], ["dead_air"]) else "fail"
    assert (kinds(result), result.verdict) == (found, verdict)


def test_an_old_reply_that_runs_on_is_no_dead_air(call):
    text = "turns: [say: Your hours please., {say: Go on., interrupt_after_ms: 300}]"
    agent = VirtualAgent(says(HOURS, 100, HOURS, 100, HOURS), says(MOMENT, after_ms=5500))
    assert kinds(call(text, agent)) == []


def test_hold_music_is_no_dead_air(call):
    music = 0.05 * np.sin(2 * np.pi * 440 * np.arange(to_count(4500)) / RATE_HZ).astype(np.float32)
    assert kinds(call(ASKS, VirtualAgent(says(MOMENT, 300, music, 300, HOURS)))) == []


def test_loss_on_the_network_is_not_the_agents_choppiness(call):
    class Lossy(VirtualAgent):
        async def connect(self, listener):
            def lose(event):
                return (isinstance(event, Packet) and event.sequence % 10 < 2) or listener(event)

            return await super().connect(lose)

    result = call(ASKS, Lossy(says(HOURS), codec="pcmu"))
    assert (kinds(result), result.verdict) == (["packet_loss"], "pass")


@pytest.mark.parametrize(
    ("delays_ms", "found"),
    [
        ((400, 600, 800, 1000, 1200), ["growing_lag"]),
        ((400, 900, 500, 1400, 1200), []),
        ((400, 420, 440, 460, 480), []),
    ],
)
def test_lag_that_grows(call, delays_ms, found):
    text = "reply_pause_ms: 500\nturns:\n" + "- say: Your hours please.\n" * 5
    assert kinds(call(text, VirtualAgent(*(says(HOURS, after_ms=ms) for ms in delays_ms)))) == found


CODE = "Your code is 4, 7, 2, 9."


@pytest.mark.large
@pytest.mark.parametrize(
    ("parts", "text", "found"),
    [
        (lambda: [CODE], "Your code is 4729.", []),
        (
            lambda: ["It is half past two, and costs four pounds fifty."],
            "It is 14:30, and costs £4.50.",
            [],
        ),
        (lambda: [CODE], "Your code is 4 7 3 9.", ["text_mismatch"]),
        (
            lambda: ["Your code is 2157."],
            "Your code is 6, 1, 5, 7.",
            ["digits_as_amount", "text_mismatch"],
        ),
        (lambda: ["I ask ash. We are open."], "## We are open.", ["markup"]),
        (lambda: [HOURS], f"Good morning. {HOURS}", ["clipped_start"]),
        (lambda: [HOURS], f"{HOURS} We close for lunch.", ["cut_off"]),
        (lambda: [0], HOURS, ["dead_air", "no_audio"]),
        (lambda: [HOURS, 600, HOURS], None, ["repeated_reply"]),
        (lambda: [HOURS, 600, HOURS, 600, HOURS], None, ["repeated_reply"]),
        (lambda: [HOURS, 600, HOURS, 500, "Anything else?"], None, ["repeated_reply"]),
        (lambda: [GREETING, 500, HOURS, 600, HOURS], None, ["repeated_reply"]),
        (lambda: [HOURS, 500, MOMENT, 600, MOMENT, 500, GREETING], None, []),
        (
            lambda: [GREETING, 500, "We are open on Monday.", 500, "We are open on Friday."],
            None,
            [],
        ),
        (lambda: ["It is four seven two nine. Four seven two nine."], None, []),
        (lambda: ["We are **open** today."], "We are **open** today.", ["markup"]),
        (lambda: ["Please press the hash key."], None, []),
        (lambda: [resample(spoken(HOURS), RATE_HZ, 24_000)], None, ["wrong_rate"]),
        (lambda: [resample(spoken(HOURS), 24_000)], None, ["wrong_rate"]),
    ],
)
def test_what_the_words_show(call, parts, text, found):
    agent = VirtualAgent(says(*parts(), tells={"agent_text": text} if text else None))
    result = call(ASKS, agent, model="base")
    assert (kinds(result), result.verdict) == (found, "fail" if found else "pass")


@pytest.mark.parametrize(
    ("rules", "verdict", "found"),
    [
        ("too_quiet: fail", "fail", ["too_quiet"]),
        ("too_quiet: report", "pass", ["too_quiet"]),
        ("all: report", "pass", ["too_quiet"]),
        ("all: fail, too_quiet: mute", "pass", []),
    ],
)
def test_a_persona_can_fail_on_a_kind_or_mute_it(call, rules, verdict, found):
    result = call(
        f"findings: {{{rules}}}\n{ASKS}", VirtualAgent(says(amplified(spoken(HOURS), -27)))
    )
    assert (result.verdict, kinds(result)) == (verdict, found)


def test_an_unknown_kind_is_refused(persona):
    with pytest.raises(RigError, match='Did you mean "dead_air"'):
        persona(f"findings: {{dead-air: fail}}\n{ASKS}")


def test_a_recording_from_elsewhere_gets_findings_too(rig, tmp_path):
    agent = joined(7000, chopped(spoken(HOURS)), 1000)
    caller = joined(500, "When are you open?")
    channels = np.stack([np.pad(caller, (0, len(agent) - len(caller))), agent], axis=1)
    soundfile.write(tmp_path / "call.wav", channels, RATE_HZ)
    out = rig("score", "call.wav").out
    assert ("dead_air at" in out, "choppy at" in out) == (True, True)


@pytest.mark.large
@pytest.mark.parametrize(
    ("parts", "text"),
    [
        (["Okay.", 1400, "Unfortunately we are full."], "Okay\u2014unfortunately we are full."),
        (["Let me check.", 1400, HOURS], f"**Let me check**\u2026\n- {HOURS} \U0001f60a\x00"),
        (
            ["We can book a room for you."],
            "[cheerfully] We can book a [room for you](https://a.example/b).",
        ),
        (["Write to help underscore desk."], "Write to help_desk."),
        (["The breakfast has hash browns."], None),
        (["I can help you with bookings. I can also help you with billing."], None),
        ([HOURS, 5000, "Is there anything else I can do?"], None),
    ],
)
def test_what_a_healthy_model_writes_is_no_finding(call, parts, text):
    agent = VirtualAgent(says(*parts, tells={"agent_text": text} if text else None))
    assert call(ASKS, agent, model="base").findings == []


def test_a_kind_that_could_not_be_looked_for_is_no_pass(call):
    rules = "findings: {all: fail, text_mismatch: fail}\n"
    checks = {
        c.subject: c.verdict
        for c in call(rules + ASKS, VirtualAgent(says(HOURS)), model="base").checks
    }
    assert (checks["text_mismatch"], checks["choppy"], "no_audio" in checks) == (
        "unsure",
        "pass",
        False,
    )
