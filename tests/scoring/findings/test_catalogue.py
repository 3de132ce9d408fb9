"""Each planted fault once, and each persona of the suite on a healthy agent."""

import pytest

from rig.demo.agents import FAULTS
from rig.persona.loader import load_personas
from rig.scoring.findings.rules import KINDS
from rig.system import shipped
from tests.support.catalogue import CATALOGUE, SUITE, VOICES, names_in, varied_call

pytestmark = pytest.mark.usefixtures("hears_once")


def test_the_catalogue_covers_the_suite_and_the_docs_each_kind():
    top = shipped.suites()["any-agent"].parents[1] / "docs"
    docs = (top / "reference/findings.md").read_text(encoding="utf-8")
    assert sorted(persona.name for persona in load_personas(["any-agent"])) == SUITE
    assert all(f"`{kind}`" in docs for kind in KINDS)
    assert set(CATALOGUE) < set(FAULTS)


@pytest.mark.large
@pytest.mark.parametrize("fault", CATALOGUE)
@pytest.mark.slow
def test_a_fault_fails_the_call_under_its_own_name(tmp_path, fault):
    persona, name = CATALOGUE[fault]
    call, _ = varied_call(tmp_path / "call", persona, fault, 1, VOICES[:2])
    assert (call.verdict, name in names_in(call)) == ("fail", True), call


@pytest.mark.large
@pytest.mark.parametrize("persona", SUITE)
@pytest.mark.slow
def test_a_healthy_agent_raises_no_alarm(tmp_path, persona):
    call, _ = varied_call(tmp_path / "call", persona, None, 1, VOICES[:2])
    assert (call.verdict, call.findings) == ("pass", []), call
