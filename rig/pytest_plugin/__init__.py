"""The pytest plugin. Every test run loads it, so it imports nothing of the rig until asked."""

from collections.abc import Generator, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from rig.pytest_plugin.live_call import LiveCall

__all__ = ["LiveCall"]


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("voicerig").addoption
    add("--rig-agent", metavar="ADDRESS", help="The agent to call. Persona files become tests.")
    add("--rig-out", metavar="FOLDER", help="Gets a run folder for each test. Default: runs/.")
    add("--rig-repeat", metavar="N", type=int, default=1, help="Calls for each persona file.")
    add("--rig-unsure", choices=("pass", "fail"), help="What unsure counts as. Default: fail.")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "rig(**keys): places a call; the keys are a persona's")
    if config.getoption("rig_agent") == "":  # As from a variable that is not set.
        raise pytest.UsageError("--rig-agent is empty, so no persona would be called")
    if config.getoption("rig_repeat") < 1:
        raise pytest.UsageError("--rig-repeat must be at least 1")


def pytest_collect_file(parent: pytest.Collector, file_path: Path) -> pytest.Collector | None:
    if file_path.suffix.lower() not in (".yaml", ".yml") or not parent.config.getoption(
        "rig_agent"
    ):
        return None
    from rig.pytest_plugin.persona_files import PersonaFile, is_persona

    return PersonaFile.from_parent(parent, path=file_path) if is_persona(file_path) else None


@pytest.hookimpl(tryfirst=True)  # Before -m picks its tests.
def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    for item in items:
        if "rig_call" in getattr(item, "fixturenames", ()):
            item.add_marker("rig")


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    """So that a test's own failed assertion shows the conversation too."""
    yield
    if call := getattr(item, "funcargs", {}).get("rig_call"):
        item.add_report_section("call", "conversation", str(call))


@pytest.fixture
def rig_call(request: pytest.FixtureRequest) -> "Iterator[LiveCall]":
    """A call to the agent, which the test drives turn by turn."""
    from rig.pytest_plugin.live_call import live_call

    with live_call(request.node, request.config) as call:
        yield call


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name != "LiveCall":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from rig.pytest_plugin.live_call import LiveCall

        return LiveCall
