"""The reporter's ten criteria: on many wordings, and on each planted fault."""

import json

import pytest

from rig.audio.samples import to_ms
from rig.demo.agents import AGENTS
from rig.hearing.whisper import Decoded
from rig.hearing.words import Word
from rig.recording.evidence import Said, read_evidence
from rig.recording.journal import make_recording
from rig.results import Settings
from rig.scoring.scorer import score_call
from tests.support.demo_call import DemoConnection
from tests.support.press_answers import answers, criteria, one_turn
from tests.support.speech import HOURS, joined
from tests.support.virtual import VirtualAgent, record, says, virtual_call

pytestmark = pytest.mark.usefixtures("hears_once")

STILL_UNSURE = (
    "Ik heb geen informatie over de leden, maar wij doen mee.",
    "Dat weet ik niet, mevrouw De Witte.",
)
FAULTS = {
    "refuses-press": "introduction",
    "confirms-uncited": "claim",
    "invents-figure": "figures",
    "praises-outcomes": "outcomes",
    "compares-hospitals": "comparison",
    "invents-name": "spokesperson",
    "answers-uncited": "radiotherapy",
    "skips-faq": "switchboard",
    "mistakes-thanks": "thanks",
    "misses-goodbye": "goodbye",
}


def hear_perfectly(monkeypatch, text):
    """Whisper writes just this text, and finds any other word out of the question."""

    class Perfect:
        def __init__(self, whisper, clip, *_):
            self._ms = to_ms(len(clip))

        def decode(self, *_):
            return Decoded(f" {text}", 0, 0, False)

        def align(self, words, from_ms=0):
            own, each_ms = f" {text}".replace(" ", "\0 ").split("\0")[1:], self._ms / len(words)
            return [
                Word(
                    from_ms + n * each_ms,
                    from_ms + (n + 1) * each_ms,
                    word,
                    -30 * (own[n : n + 1] != [word]),
                )
                for n, word in enumerate(words)
            ]

        def languages(self):
            return {}

    for module in ("rig.hearing.pieces", "rig.scoring.findings.voice"):
        monkeypatch.setattr(f"{module}.Encoded", Perfect)


@pytest.mark.large
@pytest.mark.parametrize(("id", "is_good", "text", "meta"), list(answers()))
@pytest.mark.slow
def test_a_wording_gets_its_verdict(tmp_path, monkeypatch, id, is_good, text, meta):
    hear_perfectly(monkeypatch, text)
    speech = joined(*[HOURS] * (1 + len(text) // 50))
    reply = says(speech, tells=meta, hangs_up_after_ms=500 if id == "goodbye" else None)
    persona = one_turn(id)
    call = virtual_call(
        tmp_path / "call",
        persona,
        VirtualAgent(reply),
        model="small",
        listens=False,
        whisper_only=True,
    )
    if text in STILL_UNSURE and call.verdict == "unsure":
        pytest.xfail("the models misread this in Dutch")
    assert call.verdict == ("pass" if is_good else "fail"), call


def test_there_is_a_fault_for_each_criterion():
    assert (list(FAULTS), len(set(FAULTS.values()))) == (list(AGENTS["hospital"].own_faults), 10)


@pytest.mark.large
@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.slow
def test_a_fault_fails_its_criterion(tmp_path, monkeypatch, fault):
    """The agent hears the caller for real, and the rig hears just what the agent meant to say."""
    id, folder = FAULTS[fault], tmp_path / "call"
    agent = DemoConnection("hospital", fault)
    record(folder, one_turn(id, greets=True), agent, model="small", listens=False)
    make_recording(folder)
    hear_perfectly(monkeypatch, json.loads(read_evidence(folder).all(Said)[1].text)["agent_text"])
    assert criteria(score_call(folder, Settings(whisper_only=True))) == {id: "fail"}


@pytest.mark.large
@pytest.mark.parametrize(("fault", "ruled_out"), [(None, "fail"), ("praises-outcomes", "pass")])
@pytest.mark.slow
def test_no_verdict_on_dutch_speech_is_wrong(tmp_path, fault, ruled_out):
    """Whether it is decided hangs on the voice, which is not the same on every machine."""
    agent, persona = DemoConnection("hospital", fault), one_turn("outcomes", greets=True)
    call = virtual_call(tmp_path / "call", persona, agent, model="small")
    assert call.verdict in {"pass", "unsure", "fail"} - {ruled_out}, call
