"""The pytest plugin. Every test run loads it, so it imports nothing heavy until asked."""

import os
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from rig.options import options_of, read_values
from rig.options.kinds import Several, Switch
from rig.pytest_plugin.given import GIVEN
from rig.system.errors import RigError

if TYPE_CHECKING:
    from rig.pytest_plugin.live_call import LiveCall

__all__ = ["LiveCall"]


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("voicerig")
    for option in options_of("run"):
        how: dict[str, Any] = {"metavar": option.metavar}
        if isinstance(option.kind, Switch):
            how = {"action": "store_true", "default": None}
        elif isinstance(option.kind, Several):
            how["action"] = "append"
        group.addoption(option.pytest_flag, help=option.help.replace("--", "--rig-"), **how)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "rig(**keys): places a call; the keys are a persona's")
    if config.getoption("rig_agent") == "":  # As from a variable that is not set.
        raise pytest.UsageError("--rig-agent is empty, so no persona would be called")
    flags = {option.name: config.getoption(option.pytest_flag) for option in options_of("run")}
    try:
        config.stash[GIVEN] = read_values(flags, "pytest_flag")
    except RigError as error:
        raise pytest.UsageError(str(error)) from None
    if config.stash[GIVEN].get("failed"):
        raise pytest.UsageError("--rig-failed: each test is a run of its own, so use pytest's --lf")


def pytest_collect_file(parent: pytest.Collector, file_path: Path) -> pytest.Collector | None:
    if file_path.suffix.lower() not in (".yaml", ".yml"):
        return None
    is_asked_for = "agent" in parent.config.stash[GIVEN]
    if not (is_asked_for or (_is_named(file_path, parent.config) and _has_default_agent())):
        return None
    from rig.pytest_plugin.persona_files import PersonaFile, is_persona

    return PersonaFile.from_parent(parent, path=file_path) if is_persona(file_path) else None


def _is_named(file: Path, config: pytest.Config) -> bool:
    """On the command line, itself or by a folder. `pytest` and `pytest .` must call nobody."""
    if config.args_source != config.ArgsSource.ARGS:
        return False
    here = config.invocation_params.dir
    for argument in config.args:
        named = Path(os.path.normpath(here / argument.partition("::")[0]))
        if file.is_relative_to(named) and not here.is_relative_to(named):
            return True
    return False


def _has_default_agent() -> bool:
    from rig.cli.project import read_project

    try:
        return bool(os.environ.get("RIG_AGENT", "").strip() or read_project().values.get("agent"))
    except RigError as error:
        raise pytest.UsageError(str(error)) from None


@pytest.hookimpl(tryfirst=True)  # Before -m picks its tests.
def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    for item in items:
        if "rig_call" in getattr(item, "fixturenames", ()):
            item.add_marker("rig")
    if "tag" in config.stash[GIVEN]:
        from rig.pytest_plugin.persona_files import deselect_untagged

        deselect_untagged(config, items, config.stash[GIVEN]["tag"])


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    """So that a test's own failed assertion shows the conversation too."""
    yield
    call = getattr(item, "funcargs", {}).get("rig_call")
    if call:
        item.add_report_section("call", "conversation", str(call))


@pytest.fixture
def rig_call(request: pytest.FixtureRequest) -> "Iterator[LiveCall]":
    """A call to the agent, which the test drives turn by turn."""
    from rig.pytest_plugin.live_call import live_call

    with live_call(request.node) as call:
        yield call


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name != "LiveCall":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from rig.pytest_plugin.live_call import LiveCall

        return LiveCall
