"""When a finding fails a call with no asking, when it leaves it unsure, and what was not seen."""

import json
from collections import Counter

import numpy as np
import pytest
import soundfile

from rig.audio.codecs import Packet
from rig.audio.defects.dropouts import dropouts, holes
from rig.audio.defects.flaws import crest_db
from rig.audio.samples import RATE_HZ, amplified
from rig.audio.speech.edges import find_speech
from rig.report.console.terminal import call_text
from rig.results import Settings
from rig.scoring.findings.sound import FLATTEST_CREST_DB
from rig.scoring.scorer import score_call
from rig.voices.choice import choose_speaker
from rig.voices.speech import synthesise
from tests.support.speech import GREETING, HOURS, MOMENT, joined, spoken
from tests.support.virtual import VirtualAgent, record, says
from tests.support.voices import espeak, espeak_clips, recorded_clips, with_holes

pytestmark = pytest.mark.usefixtures("hears_once")

ASKS = "reply_pause_ms: 2500\nturns: [{say: Your hours please., expect: {says: Monday}}]"


def own_checks(call):
    return {check.subject: str(check.verdict) for check in call.checks}


@pytest.mark.large
@pytest.mark.parametrize("codec", ["opus", "pcmu"])
@pytest.mark.parametrize(
    ("harm", "kind"), [(with_holes, "choppy"), (lambda x: x / 60, "too_quiet")]
)
def test_the_right_words_in_a_broken_voice_fail(call, harm, kind, codec):
    result = call(ASKS, VirtualAgent(says(harm(spoken(HOURS))), codec=codec), model="base")
    assert (result.verdict, own_checks(result)) == ("fail", {kind: "fail"})


def choppiness(samples):
    samples = joined(300, samples, 300)
    speech = find_speech(samples)
    found = dropouts(list(holes(samples, speech)), sum(span.length_ms for span in speech))
    assert crest_db(samples, speech) >= FLATTEST_CREST_DB
    return "none" if found is None else "sure" if found.are_sure else "doubtful"


@pytest.mark.large
@pytest.mark.slow
def test_no_real_voice_is_choppy_until_holes_are_cut_into_it(data):
    clips = [clip.samples for clip in recorded_clips(data)]
    assert {choppiness(clip) for clip in clips} == {"none"}
    holed = Counter(choppiness(with_holes(clip)) for clip in clips[::4])
    assert holed["sure"] >= 0.95 * holed.total()


@pytest.mark.large
@pytest.mark.slow
def test_no_espeak_voice_fails_for_its_hard_consonants():
    texts = [("en", "Take the packet back to the ticket desk."), ("nl", "Het pakket ligt klaar.")]
    found = Counter(choppiness(clip.samples) for clip in espeak_clips(texts, seed=0))
    assert (found["sure"], found["doubtful"] <= 0.02 * found.total()) == (0, True)


def test_a_voice_that_ends_its_sentences_abruptly_has_not_stalled(call):
    moment, hours = (
        synthesise(choose_speaker("en", "pyttsx3"), [one])[0] for one in (MOMENT, HOURS)
    )
    assert call(ASKS, VirtualAgent(says(moment, 1400, hours)), model="base").verdict == "pass"


@pytest.mark.large
@pytest.mark.parametrize(
    "name",
    [
        "agent_voices/cartesia_J3-PA1.mp3",
        "agent_voices/elevenlabs_J7-P1.mp3",
        "agent_voices/elevenlabs_E2-N4.mp3",
        "many_voices/ja-JP-NanamiNeural.mp3",
        "many_voices/zh-CN-YunjianNeural.mp3",
    ],
)
@pytest.mark.slow
def test_a_lively_voice_or_another_script_is_no_wrong_rate(call, data, name):
    (clip,) = recorded_clips(data, name)
    text = f"language: {clip.language}\nturns: [dtmf: '1']"
    assert call(text, VirtualAgent(says(clip.samples)), model="base").findings == []


@pytest.mark.parametrize(
    ("pause_ms", "after_ms", "verdict"), [(900, 400, "fail"), (2500, 1800, "unsure")]
)
def test_coming_in_on_a_pause_fails_unless_a_person_would_too(call, pause_ms, after_ms, verdict):
    text = f"turns:\n- say: I would like to know [pause {pause_ms}] when you are open."
    result = call(text, VirtualAgent(says(HOURS, after_ms=after_ms), says(HOURS)))
    assert own_checks(result) == {"talks_over": verdict}


def test_a_late_greeting_is_not_blamed_for_talking_over_the_caller(call):
    agent = VirtualAgent(says(HOURS), greeting=says(GREETING, after_ms=1900))
    result = call("turns: [say: I would like to know when you are open this week.]", agent)
    assert own_checks(result) == {"talks_over": "unsure"}
    assert "add a greeting" in result.checks[0].detail


@pytest.mark.large
@pytest.mark.parametrize(
    ("caller", "agent", "status"),
    [
        (lambda x: x, lambda x: x / 60, 1),
        (lambda x: amplified(x, -30), lambda x: amplified(x, -30), 0),
        (lambda x: x, lambda x: amplified(x, -22), 3),
        (lambda x: x, with_holes, 1),
        (with_holes, with_holes, 3),
    ],
)
@pytest.mark.slow
def test_a_recording_is_judged_beside_its_caller(rig, tmp_path, caller, agent, status):
    sides = joined(500, caller(spoken(HOURS)), 5000), joined(3000, agent(spoken(HOURS)), 2500)
    soundfile.write(tmp_path / "call.wav", np.stack(sides, axis=1), RATE_HZ)
    assert rig("score", "call.wav").status == status


ALL = f"findings: {{all: fail}}\n{ASKS}"


@pytest.mark.large
def test_an_agent_that_sends_no_text_passes_and_is_told_what_was_not_looked_for(call, tmp_path):
    result = call(ALL, VirtualAgent(says(HOURS)), model="base")
    assert result.verdict == "pass"
    for shown in (json.dumps(result.model_dump()), " ".join(call_text(result, tmp_path).split())):
        assert "not looked for: " in shown
        assert "text_mismatch (the agent sent no agent_text)" in shown


@pytest.mark.large
def test_a_call_that_broke_off_has_shown_no_fault_to_be_absent(call):
    result = call(ALL, VirtualAgent(says(HOURS)), model="base", cancel_after_ms=3500)
    assert set(own_checks(result).values()) == {"unsure"}


def test_holes_cannot_be_looked_for_in_a_reply_that_is_half_lost(call):
    class Lossy(VirtualAgent):
        async def connect(self, listener):
            def lose(event):
                return (isinstance(event, Packet) and event.sequence % 5 < 2) or listener(event)

            return await super().connect(lose)

    result = call("turns: [say: Hello.]", Lossy(says(HOURS), codec="pcmu"))
    assert own_checks(result) == {"choppy": "unsure"}


def test_text_that_a_missing_log_may_have_held_is_missing_evidence(persona, tmp_path):
    folder = tmp_path / "calls/test-1"
    record(folder, persona(ALL), VirtualAgent(says(HOURS)), model="base")
    setup = json.loads((folder / "setup.json").read_text())
    (folder / "setup.json").write_text(json.dumps(setup | {"reads_log": True}))
    assert own_checks(score_call(folder, Settings()))["text_mismatch"] == "unsure"


@pytest.mark.large
@pytest.mark.parametrize(
    ("voice", "pace", "text"),
    [
        ("en+pedro", 134, "The new café serves crème brûlée and matcha tiramisu."),
        ("en", 216, "AAPL closed at a record high on Friday."),
        ("en+f5", 199, "I heard there is a workshop on the second floor."),
    ],
)
@pytest.mark.slow
def test_words_that_whisper_garbles_at_either_end_are_not_missing(call, voice, pace, text):
    agent = VirtualAgent(says(espeak(text, voice, pace), tells={"agent_text": text}))
    assert call("turns: [dtmf: '1']", agent, model="base").findings == []
