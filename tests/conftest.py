import contextlib
import itertools
import os
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

from rig.audio.files import write_wav
from rig.cli.app import main
from rig.meaning import statements
from rig.options import OPTIONS
from rig.persona.loader import load_persona
from rig.runner.agents import agent_process
from rig.system.models.hub import UnavailableError
from tests.support.backgrounds import HOLD_MUSIC, LIVEKIT
from tests.support.llm_server import llm_server
from tests.support.realtime_server import realtime_server
from tests.support.recorded import recorded_run
from tests.support.remembering import remembered_hearing
from tests.support.speech import HOURS, spoken
from tests.support.virtual import virtual_call

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    folder = os.environ.get("RIG_TEST_DATA")
    if not folder:
        pytest.skip("RIG_TEST_DATA does not name the folder of real speech")
    return Path(folder).absolute()


@pytest.fixture(scope="session")
def real_sounds():
    """LiveKit's rooms and keyboards, and Asterisk's hold music."""
    if not (LIVEKIT.exists() and HOLD_MUSIC.exists()):
        missing = pytest.fail if os.environ.get("RIG_TEST_STRICT") else pytest.skip
        missing("run scripts/setup-examples, and install asterisk-moh-opsound-wav")


@pytest.fixture
def persona(tmp_path):
    """Loads a persona from its text."""

    def load(text, name="test"):
        path = tmp_path / f"{name}.yaml"
        path.write_text(text, encoding="utf-8")
        return load_persona(path)

    return load


@pytest.fixture
def call(persona, tmp_path):
    """Places and scores a call on the virtual clock."""
    numbers = itertools.count(1)

    def place(text, agent, **options):
        folder = tmp_path / "calls" / f"test-{next(numbers)}"
        return virtual_call(folder, persona(text), agent, **options)

    return place


@pytest.fixture(scope="module")
def hears_once():
    """For tests of what is done with the words, and never for those of hearing itself."""
    with remembered_hearing():
        yield


@pytest.fixture(scope="session")
def start_plain_agent(tmp_path_factory):
    wav = tmp_path_factory.mktemp("agent") / "reply.wav"
    write_wav(wav, spoken(HOURS))
    with contextlib.ExitStack() as stack, pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(Path(__file__).parents[1]))
        command = ["tests.support.plain_agent", wav]
        yield lambda *certificate: stack.enter_context(agent_process([*command, *certificate])).url


@pytest.fixture(scope="session")
def plain_agent(start_plain_agent):
    """The base address of an agent on plain aiortc."""
    return start_plain_agent()


@pytest.fixture
def model():
    """A language model whose answers the test sets."""
    with llm_server() as server:
        yield server


@pytest.fixture
def realtime():
    """An agent whose replies and calls of tools the test sets."""
    with realtime_server() as server:
        yield server


@pytest.fixture(autouse=True)
def no_defaults(monkeypatch):
    """Whoever runs the tests may have an agent of their own set."""
    for variable in ("RIG_PERSONAS", *(option.variable for option in OPTIONS.values())):
        monkeypatch.delenv(variable, raising=False)


@pytest.fixture(scope="session", autouse=True)
def no_models_of_meaning():
    """They are a download of 6 GB, so only slow tests can reach them."""

    def refuse():
        raise UnavailableError("the models cannot be downloaded")

    with pytest.MonkeyPatch.context() as patch:
        load = statements._loaded
        patch.setattr(statements, "_loaded", refuse)
        yield load


@pytest.fixture(autouse=True)
def models_for_slow_tests(request, monkeypatch, no_models_of_meaning):
    if request.node.get_closest_marker("slow"):
        monkeypatch.setattr(statements, "_loaded", no_models_of_meaning)


@pytest.fixture
def rig(tmp_path, monkeypatch, capsys):
    """Runs the command in a scratch folder, and gives its exit status and its output."""
    monkeypatch.chdir(tmp_path)

    def command(*arguments):
        monkeypatch.setattr("sys.argv", ["rig", *map(str, arguments)])
        with pytest.raises(SystemExit) as leaving:
            main()
        out, err = capsys.readouterr()
        assert "Traceback" not in err
        return SimpleNamespace(status=leaving.value.code, out=out, err=err)

    return command


@pytest.fixture(scope="session")
def _recorded(tmp_path_factory):
    return recorded_run(tmp_path_factory.mktemp("recorded"))


@pytest.fixture
def stored_run(_recorded, tmp_path):
    """A sealed run in runs/nightly, with a call that passes and one that fails in turns 1 and 2."""
    return Path(shutil.copytree(_recorded, tmp_path / "runs/nightly"))
