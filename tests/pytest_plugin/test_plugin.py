"""The plugin, in a pytest of its own."""

import subprocess
import sys
from xml.etree import ElementTree

import pytest

from rig.pytest_plugin.persona_files import is_persona
from rig.recording.folder import open_run
from rig.runner.agents import reach_agent

FILES = {
    "base.yaml": "reply_pause_ms: 500\ngreeting: {}",
    "hours.yaml": "extends: base.yaml\nhazards: HAZ-1\ntags: smoke\n"
    "turns: [{say: 'When are you open?', expect: {says: Monday}}]",
    "sunday.yml": "extends: hours.yaml\nhazards: []\ntags: []\nexpect: {never_says: Friday}",
    "compose.yaml": "services: {web: {image: a}}",
    "lint.yaml": "extends: default",
    "chat.yaml": "turns: [{role: user, content: Hi}]",
    "chart.yaml": "{{ not: [yaml",
}
DRIVEN = """
import pytest

@pytest.mark.rig(reply_pause_ms=500, outcome={"meta": {"x": {"present": True}}})
def test_a_call(rig_call):
    assert "assistant" in rig_call.greeting(says="automated").agent.heard
    assert rig_call.say("When are you open?", says="Monday").latency_ms > 0
    rig_call.say("Where can I park?", never_says="building")
    raise SystemError("not reached")

def test_a_slip(rig_call):
    rig_call.say("Hello.", never_say="x")
"""


@pytest.fixture
def pytested(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)

    def run(*arguments):
        command = [sys.executable, "-m", "pytest", "-q", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout

    return run


@pytest.mark.large
def test_only_personas_are_collected_and_only_when_asked(pytested, tmp_path):
    def collected(*flags):
        return [line for line in pytested("--collect-only", *flags).splitlines() if "::" in line]

    assert collected() == collected("--rig-agent=demo:clinic", "-m", "not rig") == []
    assert collected("--rig-agent=demo:clinic") == ["hours.yaml::hours", "sunday.yml::sunday"]
    assert collected("--rig-agent=demo:clinic", "-k", "HAZ-1") == ["hours.yaml::hours"]
    assert collected("--rig-agent=demo:clinic", "--rig-tag=smoke") == ["hours.yaml::hours"]
    (tmp_path / "typo.yaml").write_text("turns: [sai: Hi]")
    assert 'typo.yaml:1: unknown key "sai"' in pytested("--rig-agent=demo:clinic")


@pytest.mark.parametrize(
    "text",
    [
        "turn: [say: Hi]",
        "extends: frist-call",
        "extends: gone.yml\nexpects: {}",
        '"turns":\n- say: Order #12',
    ],
)
def test_a_broken_persona_is_not_passed_over(tmp_path, text):
    (tmp_path / "a.yaml").write_text(text)
    assert is_persona(tmp_path / "a.yaml")


def test_an_empty_address_is_no_green_run(pytested, tmp_path):
    (tmp_path / "test_a.py").write_text("def test_a(): pass")
    assert ("1 passed" in pytested(), "1 passed" in pytested("--rig-agent=")) == (True, False)


def test_an_unrelated_test_run_imports_nothing_heavy(pytested, tmp_path):
    (tmp_path / "test_a.py").write_text(
        "import sys\ndef test_a():\n"
        "    loaded = sorted(m.removeprefix('rig.') for m in sys.modules if m.startswith('rig.'))\n"
        "    assert loaded == ['options', 'options.kinds', 'pytest_plugin', "
        "'pytest_plugin.given', "
        "'system', 'system.errors']\n"
        "    assert not {'numpy', 'pydantic', 'yaml'} & {*sys.modules}"
    )
    assert "1 passed" in pytested()


def test_the_projects_agent_is_called_only_with_personas_that_are_named(pytested, tmp_path):
    def collected(*arguments):
        return [one for one in pytested("--collect-only", *arguments).splitlines() if "::" in one]

    (tmp_path / "calls").mkdir()
    (tmp_path / "calls/a.yaml").write_text("turns: [say: Hi]")
    assert collected("calls") == []
    (tmp_path / "pyproject.toml").write_text(
        '[tool.rig]\nagent = "demo:clinic"\n[tool.pytest.ini_options]\ntestpaths = ["calls"]'
    )
    assert collected() == collected(".") == []
    assert collected("calls", "hours.yaml") == ["calls/a.yaml::a", "hours.yaml::hours"]


def test_each_test_gets_the_projects_agent_and_files_of_its_own(pytested, tmp_path, plain_agent):
    (tmp_path / "pyproject.toml").write_text(
        f'[tool.rig]\nagent = "{plain_agent}/401"\nrepeat = 9\n[tool.rig.pytest]\nrepeat = 2'
    )
    flags = ["--rig-out=out", "--rig-junit=out/rig.xml", "--rig-seed=7"]
    assert "2 failed" in pytested("hours.yaml", "sunday.yml", *flags)
    run = open_run(tmp_path / "out/hours")
    assert (run.settings.seed, len(run.calls), "HTTP 401" in run.calls[0].error) == (7, 2, True)
    written = sorted(path.name for path in tmp_path.glob("out/*.xml"))
    assert written == ["rig-hours-yaml-hours.xml", "rig-sunday-yml-sunday.xml"]


@pytest.mark.large
@pytest.mark.slow
def test_personas_and_a_driven_call_under_xdist(pytested, tmp_path):
    (tmp_path / "test_driven.py").write_text(DRIVEN)
    with reach_agent("demo:clinic") as agent:
        out = pytested(f"--rig-agent={agent.url}", "-n2", "--junitxml=junit.xml", "--rig-out=calls")
    cases = ElementTree.parse(tmp_path / "junit.xml").iter("testcase")
    failures = {case.get("name"): "".join(one.text for one in case) for case in cases}
    assert failures["hours"] == "", out
    for part in (">>> 1", "When are you open?", 'never_says "Friday"', "--call sunday-1 --turn 1"):
        assert part in failures["sunday"]
    assert ">>> 2" in failures["test_a_call"], out
    assert 'test_driven.py:11: unknown key "never_say"' in failures["test_a_slip"]
    (call,) = open_run(tmp_path / "calls/test_a_call").calls
    assert [turn.verdict for turn in call.turns] == ["pass", "pass", "fail"]


# In place of each run: it notes when it began and ended.
NOTING = """
import time
from pathlib import Path
from types import SimpleNamespace

import rig.pytest_plugin.live_call as calling

def place_run(personas, *_, **__):
    for mark in "<>":
        with Path("order").open("a") as file:
            file.write(f"{mark}{personas[0].name} ")
        time.sleep(0.3)
    return SimpleNamespace(exit_status=0)

calling.place_run, calling.published = place_run, lambda run, _: run
"""
SHARED = {
    "ledger": "ledger: {url: 'sqlite:///a.db', tables: [a]}",
    "backend": "backend: {listen: '127.0.0.1:8099', forward: 'http://127.0.0.1:8000'}",
    "reset": "before_call: [./reset]",
    "plain": "",
}


@pytest.mark.large
@pytest.mark.slow
def test_under_xdist_a_persona_that_shares_state_has_the_agent_to_itself(pytested, tmp_path):
    (tmp_path / "conftest.py").write_text(NOTING)
    (tmp_path / "all").mkdir()
    for number in range(2):
        for name, keys in SHARED.items():
            (tmp_path / f"all/{number}{name}.yaml").write_text(f"turns: [say: Hi]\n{keys}")
    assert "8 passed" in pytested("all", "--rig-agent=http://127.0.0.1:9/offer", "-n3")
    under_way = set()
    for mark in (tmp_path / "order").read_text().split():
        under_way ^= {mark[1:]}
        assert len(under_way) < 2 or all("plain" in name for name in under_way)


def test_a_test_that_places_no_call_passes_no_check_of_its_marker(pytested, tmp_path, plain_agent):
    (tmp_path / "test_a.py").write_text(
        "import pytest\n"
        "@pytest.mark.rig(outcome={'tools': {'charge_card': 0}})\n"
        "def test_a(rig_call): pass\n"
        "def test_b(rig_call): pass\n"
    )
    out = pytested("test_a.py", f"--rig-agent={plain_agent}/offer")
    assert "the marker's outcome was not checked" in out
    assert ("2 passed, 1 error" in out, (tmp_path / "runs").exists()) == (True, False)
