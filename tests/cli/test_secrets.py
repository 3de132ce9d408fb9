"""A secret goes to the server that it is for, and into nothing that the rig stores or prints."""

import json
import os
import subprocess
import sys

import pytest

import rig as api
from rig.cli.defaults import Defaults
from rig.system.errors import RigError
from rig.transports.address import read_access
from tests.support.llm_server import verdict

PROJECT = """
[tool.rig]
agent = "pipecat+https://own.example/api/offer"
headers = { Authorization = "Bearer own" }
body = { tenant = "own" }
ice_servers = ["turn:user:own@relay.example:3478"]

[tool.rig.agents.staging]
agent = "twilio+wss://staging.example:8443/ws"
headers = { Authorization = "Bearer ${STAGING}" }

[tool.rig.agents.second-bot]
agent = "https://own.example/second"
body = { tenant = "second" }
"""


@pytest.fixture
def sent_to(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("STAGING", "staging")

    def sent(agent, project=PROJECT):
        (tmp_path / "pyproject.toml").write_text(project)
        found = Defaults("run").options({"agent": agent})
        access = read_access(found)
        return sorted(value for _, value in access.values())

    return sent


@pytest.mark.parametrize(
    ("agent", "values"),
    [
        (None, ["Bearer own", "own", "own"]),
        ("https://OWN.example:443/another/path", ["Bearer own", "own", "own"]),
        ("twilio+wss://own.example/ws", ["Bearer own", "own", "own"]),
        ("staging", ["Bearer staging"]),
        ("https://staging.example:8443/offer", ["Bearer staging"]),
        ("second-bot", ["Bearer own", "own", "second"]),
        ("https://other.example/offer", []),
        ("http://own.example/api/offer", []),
        ("https://own.example:8443/api/offer", []),
        ("https://own.example.other.example/offer", []),
        ("https://own.example@other.example/offer", []),
        ("openai:gpt-realtime", []),
    ],
)
def test_what_is_stored_goes_only_to_the_origin_it_is_stored_with(sent_to, agent, values):
    assert sent_to(agent) == values


def test_what_is_stored_with_no_agent_goes_nowhere_and_the_user_is_told(sent_to, caplog):
    assert sent_to("https://a.example", '[tool.rig]\nheaders = { Key = "own" }') == []
    assert "[tool.rig.agents.NAME]" in caplog.text


def test_a_variable_that_names_another_agent_gets_nothing_of_the_files(sent_to, monkeypatch):
    monkeypatch.setenv("RIG_AGENT", "https://other.example/offer")
    assert sent_to(None) == []


def test_variables_beside_rig_agent_are_that_agents(sent_to, monkeypatch):
    monkeypatch.setenv("RIG_HEADERS", "Key: variable")
    assert sent_to("https://other.example", "") == ["variable"]
    monkeypatch.setenv("RIG_AGENT", "https://own.example/offer")
    assert (sent_to("https://other.example", ""), sent_to(None, "")) == ([], ["variable"])


def test_two_stored_agents_at_one_origin_are_told_apart_or_refused(sent_to):
    project = "".join(
        f'[tool.rig.agents.{name}]\nagent = "https://h.example/{name}"\nbody = {{ a = "{name}" }}\n'
        for name in ("one", "two")
    )
    assert sent_to("https://h.example/two", project) == ["two"]
    with pytest.raises(RigError, match="Give the agent by its name"):
        sent_to("https://h.example/three", project)


def test_an_attack_sends_each_agent_only_its_own(rig, tmp_path, monkeypatch):
    (tmp_path / "pyproject.toml").write_text(PROJECT)
    monkeypatch.setenv("STAGING", "staging")

    def place(_, agents, *more):
        raise RigError(json.dumps([one.access.headers.get("Authorization") for one in agents]))

    monkeypatch.setattr("rig.runner.attacks.place_attacks", place)
    agents = ["https://other.example", "https://own.example", "staging"]
    result = rig("attack", "support", *(f"--agent={agent}" for agent in agents))
    assert '[null, "Bearer own", "Bearer staging"]' in result.err


PERSONA = """
reply_pause_ms: 400
lead_in_ms: 200
turns: [{say: When are you open, expect: {meta: {intent: hours}, means: Gives the hours.}}]
"""
DRIVEN = """
import pytest

@pytest.mark.rig(reply_pause_ms=400, lead_in_ms=200)
def test_driven(rig_call):
    turn = rig_call.say("When are you open", meta={"stage": "faq"}, means="Gives the hours.")
    assert turn.meta == {}, "so that all it knows is printed"
"""
MARK = "p1anted"


def secret(place):
    return f"{MARK}0{place}0token"


def with_secrets(url, place):
    host, _, path = url.removeprefix("http://").partition("/")
    return f"http://u:{secret(place + 'pw')}@{host}/{path}?key={secret(place)}"


@pytest.mark.large
@pytest.mark.parametrize(
    ("way", "path"),
    [
        *((way, "401") for way in ("flags", "variables", "project", "python", "attack")),
        *(pytest.param(way, "offer", marks=pytest.mark.large) for way in ("flags", "python")),
        *(pytest.param("pytest", path, marks=pytest.mark.large) for path in ("offer", "401")),
    ],
)
def test_a_secret_in_every_option_is_in_no_output(
    rig, tmp_path, monkeypatch, plain_agent, model, way, path
):
    """The agent and the model both repeat what they were sent."""
    model.answers = [401, verdict("yes")]
    header, field = f"X-Key: {secret('header')}", f"tenant={secret('body')}"
    given = {
        "agent": with_secrets(f"{plain_agent}/{path}", "agent"),
        "meta_from": with_secrets(f"{plain_agent}/log/{{call_uuid}}", "log"),
        "llm": with_secrets(model.url, "llm"),
    }
    turn = f"turn:u:{secret('turn')}@127.0.0.1:9"
    monkeypatch.setenv("RIG_LLM_KEY", secret("llmkey"))
    (tmp_path / "a.yaml").write_text(PERSONA)
    outputs = ["--out=out/run", "--csv=out/a.csv", "--junit=out/a.xml", "--summary=out/a.md"]
    (tmp_path / "out").mkdir()
    flags = [f"--{key.replace('_', '-')}={value}" for key, value in given.items()]
    flags += [f"--header={header}", f"--body={field}"]
    if path == "401":  # A call would wait for the relay, which is not there.
        flags.append(f"--ice-server={turn}")
    if way in ("variables", "pytest"):
        for key, value in (given | {"headers": header, "body": field}).items():
            monkeypatch.setenv(f"RIG_{key.upper()}", value)
    if way == "project":
        stored = "".join(f'{key} = "{value}"\n' for key, value in given.items())
        stored += f'headers = {{ X-Key = "{secret("header")}" }}\nbody = {{ a = "{secret("b")}" }}'
        (tmp_path / "pyproject.toml").write_text(f"[tool.rig]\n{stored}")

    if way == "python":
        access = {"headers": {"X-Key": secret("header")}, "body": {"tenant": secret("body")}}
        printed = repr(api.run("a.yaml", out="out/run", **given, **access))
    elif way == "pytest":
        (tmp_path / "test_a.py").write_text(DRIVEN)
        command = [sys.executable, "-m", "pytest", "--rig-out=out", "--junitxml=out/a.xml"]
        command.append(f"--rig-agent={given['agent']}")
        printed = subprocess.run(command, capture_output=True, text=True, env=os.environ).stdout
        assert ("'stage': 'faq'" in printed or "hours" in printed) == (path == "offer"), printed
    else:
        command = ["attack", "support"] if way == "attack" else ["run", "a.yaml"]
        flags = [flag for flag in flags if way != "attack" or "meta-from" not in flag]
        result = rig(*command, *outputs, "--json", *(flags if way in ("flags", "attack") else []))
        printed = result.out + result.err

    files = [path for path in (tmp_path / "out").rglob("*") if path.is_file()]
    assert any(path.name == "run.json" for path in files), printed
    assert MARK not in printed
    assert [path for path in files if MARK.encode() in path.read_bytes()] == []


def test_a_cluster_address_with_a_password_is_refused_and_not_shown(rig, plain_agent):
    cluster = f"--cluster=tcp://u:{secret('dask')}@127.0.0.1:9"
    result = rig("run", "first-call", f"--agent={plain_agent}/offer", cluster)
    assert (result.status, MARK in result.err, "no password" in result.err) == (2, False, True)
