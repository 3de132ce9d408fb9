import json

import pytest
import yaml
from jsonschema import Draft7Validator

from rig.persona.json_schema import persona_schema
from rig.system import shipped

VALIDATOR = Draft7Validator(json.loads(persona_schema()))


@pytest.mark.parametrize("name", shipped.personas())
def test_an_editor_accepts_each_shipped_persona(name):
    written = yaml.safe_load(shipped.personas()[name].read_text(encoding="utf-8"))
    assert [
        error.message
        for error in VALIDATOR.iter_errors(json.loads(json.dumps(written, default=str)))
    ] == []


@pytest.mark.parametrize(
    "text",
    [
        "turn: []",
        "turns: [{expect: {never_say: a}}]",
        "expect: {max_latency_ms: 1.5s}",
        "voice: {engine: a}",
    ],
)
def test_an_editor_marks_a_mistake(text):
    assert not VALIDATOR.is_valid(yaml.safe_load(text))


def test_a_first_persona_names_the_schema_beside_it(rig, tmp_path):
    assert rig("init").status == 0
    assert "$schema=persona.schema.json" in (tmp_path / "personas/my-agent.yaml").read_text()
    Draft7Validator.check_schema(
        stored := json.loads((tmp_path / "personas/persona.schema.json").read_text())
    )
    assert json.loads(rig("schema").out) == stored
