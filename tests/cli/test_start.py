"""`--start`, with an agent that has a child, and that may die."""

import shlex
import sys
from pathlib import Path

import psutil
import pytest

from tests.support.programs import free_port
from tests.support.running import running, wait_until

AGENT = """
import json, os, subprocess, sys, time
from websockets.sync.server import serve

port, manner = int(sys.argv[1]), sys.argv[2]
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"])
open("pids", "a").write(f"{os.getpid()} {child.pid} ")
print("loading the model")
if manner == "broken":
    sys.exit("no such model")

def tell(socket, kind, **fields):
    socket.send(json.dumps({"type": kind, "event_id": "e", **fields}))

def attend(socket):
    for event in map(json.loads, socket):
        if event["type"] == "session.update":
            tell(socket, "session.updated")
        elif event["type"] == "response.create" and manner == "dies":
            print("out of memory")
            os._exit(3)
        elif event["type"] == "response.create" and manner == "hangs":
            open("asked", "w")
        elif event["type"] == "response.create":
            tell(socket, "response.output_text.done", text="We are open.")
            tell(socket, "response.done")

serve(attend, "127.0.0.1", port).serve_forever()
"""


@pytest.fixture
def agent(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("agent.py").write_text(AGENT)
    Path("a.yaml").write_text("turns: [{say: When then, expect: {says: open}}]")

    def of(manner):
        port = free_port()
        command = shlex.join([sys.executable, "agent.py", str(port), manner])
        return f"openai+ws://127.0.0.1:{port}", command

    return of


def arguments(address, command):
    return ["run", "a.yaml", "--text", "--out", "run", "--agent", address, "--start", command]


def are_gone():
    pids = set(map(int, Path("pids").read_text().split()))
    own = [one for one in psutil.process_iter(["status"]) if one.pid in pids]
    return all(one.info["status"] == psutil.STATUS_ZOMBIE for one in own)


def test_it_is_started_called_and_stopped_with_its_child(rig, agent):
    done = rig(*arguments(*agent("healthy")))
    assert done.status == 0, done.err
    assert "loading the model" in Path("run/agent.log").read_text()
    assert are_gone()
    assert rig("score", "run").status == 0


@pytest.mark.parametrize(("manner", "words"), [("broken", "no such model"), ("dies", "of memory")])
def test_a_death_is_an_error_that_quotes_its_last_lines(rig, agent, manner, words):
    done = rig(*arguments(*agent(manner)))
    assert done.status == 2
    assert words in done.err
    assert are_gone()


def test_a_rig_that_is_killed_leaves_no_agent_behind(agent):
    with running(*arguments(*agent("hangs"))) as process:
        wait_until(Path("asked").exists)
        assert not are_gone()
        process.kill()
        assert wait_until(are_gone)


def test_another_agent_on_its_port_is_not_called_in_its_place(rig, agent, realtime):
    done = rig(*arguments(realtime.address, agent("healthy")[1]))
    assert done.status == 2
    assert "already" in done.err


def test_pytest_starts_the_projects_agent_once_for_all_its_tests(agent):
    address, command = agent("healthy")
    project = f'[tool.rig]\nagent = "{address}"\nstart = "{command}"\n'
    Path("pyproject.toml").write_text(project)
    test = "def test_{}(rig_call):\n    rig_call.say('When then', says='open')\n"
    Path("test_desk.py").write_text(test.format("one") + test.format("two"))
    with running("test_desk.py", "--rig-text", module="pytest", stdout=-1) as process:
        out, _ = process.communicate()
    assert "2 passed" in out, out
    assert len(Path("pids").read_text().split()) == 2
    assert are_gone()
