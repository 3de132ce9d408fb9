"""A recorded call becomes a persona, which replays."""

import re

import numpy as np
import pytest
import soundfile

import rig as api
from rig.audio.samples import to_count, to_ms
from rig.report.console.terminal import call_text
from tests.support.speech import FINE, GREETING, HOURS, joined, spoken
from tests.support.virtual import VirtualAgent, says, virtual_call

pytestmark = pytest.mark.usefixtures("hears_once")

LONG = "We can book a visit for you, cancel one, or order your medicine from the shop next door."


def by_caller(*parts):
    return joined(*(spoken(p, "en_US-john-medium") if isinstance(p, str) else p for p in parts))


@pytest.fixture
def recording(tmp_path):
    """The caller pauses within turn 1, waits long before turn 2, and cuts in with turn 3."""
    channels, at_ms = np.random.default_rng(0).normal(0, 2e-4, (to_count(40_000), 2)), 0
    for side, after_ms, samples in [
        (1, 300, joined(GREETING)),
        (0, 700, by_caller("I have a question.", 900, "When are you open?")),
        (1, 600, joined(HOURS)),
        (0, 5000, by_caller("What else can you do?")),
        (1, 600, joined(LONG)[: to_count(2400)]),
        (0, -900, by_caller("Wait, I want to book a visit.")),
        (1, 600, joined(FINE)),
    ]:
        at_ms += after_ms
        channels[to_count(at_ms) :][: len(samples), side] += samples
        at_ms += to_ms(len(samples))
    soundfile.write(tmp_path / "Bad call.wav", channels[: to_count(at_ms + 1000)], 16_000)
    return "Bad call.wav"


@pytest.mark.parametrize("flags", [[], ["--voice"]])
def test_a_call_replays_with_its_pauses_and_interruptions(rig, recording, tmp_path, flags):
    assert rig("import", *flags, recording).status == 0
    persona = api.load_persona(tmp_path / "personas/Bad-call.yaml")
    first, silence, _, third = persona.turns
    assert silence.silence_ms == pytest.approx(4000, abs=100)
    assert third.interrupt_after_ms == pytest.approx(1500, abs=60)
    assert first.expect.says[0] in HOURS
    assert len(list(tmp_path.glob("personas/**/*.wav"))) == (0 if flags else 3)
    if flags:
        assert first.say.replace("[pause 910]", "[pause 900]").replace("890", "900") == (
            "I have a question. [pause 900] When are you open?"
        )
        return
    assert first.words == "I have a question. When are you open?"

    def replayed(name, answer):
        # This agent takes the pause for the end of a turn too, and has nothing to say there.
        replies = says(), says(answer), says(joined(LONG)[: to_count(2400)]), says(FINE)
        agent = VirtualAgent(*replies, greeting=says(GREETING))
        return virtual_call(tmp_path / name, persona, agent, model="base")

    call = replayed("same", HOURS)
    assert (call.verdict, call.turns[1].caller.text) == ("pass", first.words), call_text(
        call, tmp_path
    )
    assert call.turns[4].yield_ms is not None
    assert replayed("other", FINE).turns[1].verdict == "fail"


def test_a_card_number_is_in_no_file_and_is_not_printed(rig, tmp_path):
    first = by_caller(300, "My number is four five three nine,", 700, "one four eight eight.")
    agent = joined(to_ms(len(first)) + 600, "Please go on.", 700)
    caller = by_caller(first, to_ms(len(agent) - len(first)), "Seven three four three.")
    read_back = "Thank you very much, that ends in seven three four three."
    agent = joined(agent, to_ms(len(caller) - len(agent)) + 600, read_back, 900)
    both = np.stack([np.pad(caller, (0, len(agent) - len(caller))), agent], axis=1)
    soundfile.write(tmp_path / "paid", both, 16_000, format="WAV")
    printed = rig("import", "paid").out
    (path,) = (tmp_path / "personas").iterdir()
    first, second = api.load_persona(path).turns
    assert first.say.startswith("My number is 0 0 0 0")
    assert "ends in 0 0 0 0" in second.notes[0]
    written = re.sub(r"_ms: \d+|turn \d|pause \d+|\d:\d\d\.\d", "", path.read_text() + printed)
    assert re.findall(r"(?i)[1-9]|three|four|seven|eight", written) == []


def test_nothing_is_overwritten_and_a_wrong_file_is_named(rig, recording, tmp_path):
    (tmp_path / "a/turn-01.wav").parent.mkdir()
    for name in ("a/turn-01.wav", "b.yaml", "c.wav", "d.md"):
        (tmp_path / name).write_text("mine")
    for arguments, words in [
        ((recording, "--out", "a.yaml"), "turn-01.wav exists already"),
        ((recording, "--out", "b.yaml"), "b.yaml exists already"),
        (("c.wav",), "c.wav is not audio"),
        (("d.md", "--voice"), "d.md is no recording"),
        (("a",), "a is a folder"),
    ]:
        result = rig("import", *arguments)
        assert (result.status, words in result.err) == (2, True)
    assert not (tmp_path / "a.yaml").exists()
    assert (tmp_path / "a/turn-01.wav").read_text() == "mine"


def test_a_folder_is_one_run_with_the_worst_first(tmp_path, persona):
    for name, after_ms, reply in (("a", 500, HOURS), ("b", 900, HOURS), ("c", 500, FINE)):
        caller = by_caller(300, "When are you open?")
        agent = joined(to_ms(len(caller)) + after_ms, reply, 900)
        both = np.stack([np.pad(caller, (0, len(agent) - len(caller))), agent], axis=1)
        soundfile.write(tmp_path / f"{name}.wav", both, 16_000)
    asked = persona("turns: [{say: 'When are you open?', expect: {says: Friday}}]")
    run = api.score(tmp_path, persona=asked, out=tmp_path / "run")
    assert [call.id for call in api.open_run(run.folder).calls] == ["c-1", "b-1", "a-1"]


@pytest.mark.large
def test_a_person_who_cut_in_on_a_real_agent(rig, data, tmp_path):
    assert rig("import", data / "calls/vapi-default-01-hard-interruption.flac").status == 0
    (path,) = tmp_path.glob("personas/*.yaml")
    assert any(turn.interrupts and turn.words for turn in api.load_persona(path).turns)
