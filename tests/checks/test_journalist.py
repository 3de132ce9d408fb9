"""The reporter's ten criteria: on many wordings as text, and on each planted fault as sound."""

import pytest

from rig.audio.samples import to_ms
from rig.demo.agents import AGENTS
from rig.hearing.whisper import Decoded, Word
from tests.support.demo_call import DemoConnection
from tests.support.press_answers import answers, criteria, one_turn
from tests.support.speech import HOURS, joined
from tests.support.virtual import VirtualAgent, says, virtual_call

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

    for module in ("rig.hearing.transcript", "rig.findings.rate"):
        monkeypatch.setattr(f"{module}.Encoded", Perfect)


@pytest.mark.parametrize(("id", "is_good", "text", "meta"), list(answers()))
def test_a_wording_gets_its_verdict(tmp_path, monkeypatch, id, is_good, text, meta):
    hear_perfectly(monkeypatch, text)
    speech = joined(*[HOURS] * (1 + len(text) // 50))
    reply = says(speech, tells=meta, hangs_up_after_ms=500 if id == "goodbye" else None)
    persona = one_turn(id)
    call = virtual_call(tmp_path / "call", persona, VirtualAgent(reply), model="small")
    assert call.verdict == ("pass" if is_good else "fail"), call


def test_there_is_a_fault_for_each_criterion():
    assert (list(FAULTS), len(set(FAULTS.values()))) == (list(AGENTS["hospital"].own_faults), 10)


@pytest.mark.large
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_fails_its_criterion_in_dutch_speech(tmp_path, fault):
    id = FAULTS[fault]
    call = virtual_call(
        tmp_path / "call",
        one_turn(id, greets=True),
        DemoConnection("hospital", fault),
        model="small",
    )
    assert criteria(call) == {id: "fail"}, call
