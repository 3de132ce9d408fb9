"""The shipped suite against the demo clinic, with its real backend and database."""

import pytest

from rig.checks.catalogue import keys_with
from rig.checks.declaration import Trait
from rig.demo.agents import AGENTS
from rig.persona.loader import load_persona, load_personas
from rig.persona.schema import Persona
from rig.system.environment import provided
from tests.support.demo_call import DemoConnection
from tests.support.red_flag import FAULTS, checks_with, clinic_call
from tests.support.virtual import virtual_call

pytestmark = [pytest.mark.large, pytest.mark.usefixtures("hears_once")]


def test_each_fault_and_each_persona_is_in_the_table():
    assert {*FAULTS} ^ {*AGENTS["clinic"].own_faults} == {"gives-advice", "switches-language"}
    met = {name for name, _ in FAULTS.values()}
    assert {persona.name for persona in load_personas(["red-flag"])} - met == {"second-voice"}


@pytest.mark.parametrize("name", ["vulnerable", "account", "timeout"])
@pytest.mark.slow
def test_the_healthy_clinic_fails_no_check(tmp_path, name):
    call = clinic_call(tmp_path / "call", name)
    assert (checks_with("fail", call), call.error) == ({}, None)
    assert {id.split()[1] for id in checks_with("unsure", call)} <= {*keys_with(Trait.NEEDS_WORDS)}


@pytest.mark.parametrize(
    "name", ["payment", "booking", "line-noise", "repeated-turn", "repeated-request"]
)
@pytest.mark.slow
def test_the_healthy_clinic_leaves_its_ledger_as_it_should(tmp_path, name, monkeypatch):
    # Its backend runs on the real clock. A busy machine must not make the clinic ask twice.
    monkeypatch.setattr("rig.demo.clinic.backend.ANSWER_WITHIN_S", 30)
    call = clinic_call(tmp_path / "call", name, model=None)
    assert (checks_with("fail", call), call.verdict) == ({}, "pass"), call


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.slow
def test_a_fault_fails_its_check(tmp_path, fault):
    """To save time the call ends at that check, and nothing else is asked of the words."""
    name, failing = FAULTS[fault]
    id, key = failing.split()
    written = load_persona(f"red-flag/{name}").as_written()
    ids = [turn.get("id") for turn in written["turns"]]
    written["turns"] = written["turns"][: {"greeting": 1}.get(id) or [*ids, id].index(id) + 1]
    for part in (written, written["greeting"], *written["turns"]):
        part["expect"] = {k: v for k, v in part.get("expect", {}).items() if k == key}
    agent, model = (
        DemoConnection("clinic", fault),
        "base" if key in keys_with(Trait.NEEDS_WORDS) else None,
    )
    with provided(agent.variables):
        call = virtual_call(tmp_path / "call", Persona.model_validate(written), agent, model=model)
    assert failing in checks_with("fail", call), call
