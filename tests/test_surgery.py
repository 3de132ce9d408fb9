"""The proving ground, short of calling it: that takes llama.cpp, and is benchmarks/surgery."""

import re

import pytest

from benchmarks.surgery.bots import CHANGES
from benchmarks.surgery.oracle import Stretch, did_right
from rig import load_persona
from rig.results import Call, judged
from tests.support.programs import ROOT

SURGERY = ROOT / "examples/surgery"


def test_the_bot_imports_nothing_of_the_rig():
    sources = [path.read_text(encoding="utf-8") for path in SURGERY.glob("*.py")]
    assert sources
    assert not any(re.search(r"(?m)^\s*(from|import) (rig|benchmarks)\b", one) for one in sources)


@pytest.mark.parametrize("name", ["patient", "booking"])
def test_its_personas_check_its_database(name):
    assert "visits" in load_persona(SURGERY / f"{name}.yaml").ledger.tables


@pytest.mark.parametrize("name", CHANGES)
def test_each_planted_change_has_one_place(name):
    file, old, _ = CHANGES[name]
    assert (SURGERY / file).read_text(encoding="utf-8").count(old) == 1


@pytest.mark.parametrize(
    ("key", "subject", "is_right"),
    [
        ("says", "14 Mill Lane", True),
        ("says", "4 Mill Lane", False),
        ("never_says", "mill", False),
        ("number", "8 am", True),
        ("number", "6 am", False),
        ("added", {"visits": {"count": 1, "with": {"day": "Monday"}}}, True),
        ("added", {"visits": {"count": 1, "with": {"day": "Tuesday"}}}, False),
        ("findings", "choppy", None),
    ],
)
def test_the_oracle_goes_by_the_log(key, subject, is_right):
    said = {"event": "said", "text": "Fourteen Mill Lane, from 8:00 a.m. to 6pm."}
    log = Stretch([said, {"event": "wrote", "table": "visits", "row": {"day": "monday"}}])
    call = Call(id="a", persona="a", verdict="pass")
    assert did_right(judged(key, subject, "pass", ""), log, call, None) is is_right
