import pytest

from rig.results import Settings
from rig.scoring.scorer import score_call
from rig.system.errors import RigError
from tests.support.speech import HOURS
from tests.support.virtual import VirtualAgent, record, says


@pytest.fixture
def folder(persona, tmp_path):
    text = "turns: [{say: When are you open}, {say: When are you open}]"
    record(tmp_path / "call", persona(text), VirtualAgent(says(HOURS), says(HOURS)))
    return tmp_path / "call"


def test_a_journal_cut_short_by_a_crash_is_scored_as_far_as_it_goes(folder):
    journal, events = folder / "packets.journal", folder / "events.jsonl"
    journal.write_bytes(journal.read_bytes()[: journal.stat().st_size * 2 // 3])
    events.write_bytes(b"".join(events.read_bytes().splitlines(keepends=True)[:-1])[:-9])
    call = score_call(folder, Settings())
    assert call.verdict == "error"
    assert [turn.verdict for turn in call.turns] == ["pass", "unsure"]
    assert not journal.exists()


@pytest.mark.parametrize("name", ["setup.json", "events.jsonl", "packets.csv", "call.flac"])
def test_damaged_evidence_is_named(folder, name):
    score_call(folder, Settings())
    (folder / name).write_text("junk\njunk\n")
    with pytest.raises(RigError, match=name):
        score_call(folder, Settings())
