"""A check is one module: all else follows from what it declares."""

import json
import os
import subprocess
import sys
from pathlib import Path

import rig.checks.catalogue

NEW_CHECK = '''
from rig.checks.context import Scene
from rig.checks.declaration import Decision, Trait, check
from rig.checks.values import PHRASES
from rig.results import verdict_of


@check("never_writes", PHRASES, Trait.PROHIBITION)
def never_writes(phrase: str, scene: Scene) -> Decision:
    """None of the phrases is in the text that the agent reports."""
    return Decision(verdict_of(phrase not in scene.agent_text), scene.agent_text)
'''
USING_IT = """
import json, pkgutil, sys
from pathlib import Path

# As if the file lay in the catalogue's own folder.
listing = pkgutil.iter_modules
def with_the_new_one(path):
    if path[0] == sys.argv[1]:
        path.append(".")
    return listing(path)
pkgutil.iter_modules = with_the_new_one

from tests.support.speech import HOURS
from tests.support.virtual import VirtualAgent, says, virtual_call
from rig import load_persona
from rig.importers.spreadsheet import import_sheet
from rig.persona.json_schema import persona_schema
from rig.stats.repeats import check_pass_rate

import_sheet(Path("sheet.csv"), Path("base.yaml"), "en")
agent = VirtualAgent(says(HOURS, tells={"agent_text": "Sorry."}))
call = virtual_call(Path("call"), load_persona("own.yaml"), agent)
print(json.dumps({
    "checks": [(check.subject, check.verdict) for check in call.turns[0].checks],
    "rate": [(check.check, check.verdict) for check in check_pass_rate(0.01, [call])][-1],
    "schema": "never_writes" in json.loads(persona_schema())["$defs"]["Expect"]["properties"],
}))
"""


def test_a_new_module_is_inherited_imported_described_and_not_excused(tmp_path):
    (tmp_path / "written_words.py").write_text(NEW_CHECK)
    (tmp_path / "sheet.csv").write_text("say,never writes\nHello.,oops|whoops\n")
    (tmp_path / "own.yaml").write_text("extends: base.yaml\nexpect: {never_writes: Sorry}")
    command = [sys.executable, "-Pc", USING_IT, rig.checks.catalogue.__path__[0]]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, env=with_root())
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == {
        "checks": [["Sorry", "fail"], ["oops", "pass"], ["whoops", "pass"]],
        "rate": ["every_call", "fail"],
        "schema": True,
    }


def with_root():
    return os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
