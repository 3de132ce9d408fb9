"""Placing a test's calls, and failing it in the words of the terminal."""

import contextlib
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NoReturn

import pytest
from filelock import FileLock

from rig.cli.defaults import Defaults
from rig.options import Options, UnsureAs
from rig.persona.schema import Persona
from rig.pytest_plugin.given import GIVEN
from rig.recording.folder import slug
from rig.report.console.live_view import watcher
from rig.report.console.terminal import call_text, plain
from rig.report.outputs import Outputs
from rig.report.page import published
from rig.results import Call, Run, Turn, Verdict, exit_status, strongest
from rig.runner.agents import agent_of, start_agent
from rig.runner.driven_call import DrivenCall
from rig.runner.runner import Display, place_run
from rig.system.errors import RigError
from rig.system.files import free_path

_CHECKS_OF_A_CALL = ("expect", "outcome", "criteria", "findings", "budget", "pass_rate")


class LiveCall:
    """A call that a test drives. Keywords are the checks of a persona's `expect`."""

    def __init__(self, driven: DrivenCall, unsure_as: UnsureAs | None) -> None:
        self._driven, self._unsure_as = driven, unsure_as
        self._latest: Call | None = None
        self._has_failed = False

    def greeting(self, **expect: Any) -> Turn:
        """Connect, and hear the agent speak first."""
        __tracebackhide__ = True
        with readable():
            return self._checked(self._driven.greeting({"expect": expect}))

    def say(self, text: str, **expect: Any) -> Turn:
        """Speak, and return when the reply is over. The test fails if a check does not pass."""
        __tracebackhide__ = True
        return self.turn(say=text, expect=expect)

    def turn(self, **keys: Any) -> Turn:
        """Any turn as a persona has it, such as `noise="line"`."""
        __tracebackhide__ = True
        with readable():
            return self._checked(self._driven.turn(keys))

    def __str__(self) -> str:
        """The conversation so far."""
        return call_text(self._latest, self._driven.folder) if self._latest else ""

    def _checked(self, call: Call) -> Turn:
        __tracebackhide__ = True
        turns = call.turns
        # What leaves a finding unsure may yet come, so that waits for the end of the call.
        own = [c for c in call.checks if (c.check, c.verdict) != ("findings", Verdict.UNSURE)]
        verdicts = [turn.verdict for turn in turns] + [check.verdict for check in own]
        verdict = strongest([*verdicts, Verdict.ERROR if call.error else Verdict.PASS])
        self._latest = call.but(verdict=verdict)
        if not turns or exit_status(verdict, self._unsure_as):
            self._has_failed = True
            _fail(str(self))
        return turns[-1]


def run_persona(persona: Persona, test: pytest.Item) -> None:
    with readable(), turn_to_call(test.config, alone=needs_the_agent_alone(persona)):
        options = _options_for(test, persona.name)
        run = published(place_run([persona], options, Display(watch=watcher(options))), options)
    if run.exit_status:
        _fail(_run_text(run))


@contextlib.contextmanager
def live_call(test: pytest.Item) -> Iterator[LiveCall]:
    keys: dict[str, Any] = {"name": test.name}
    for marker in reversed(list(test.iter_markers("rig"))):
        keys |= marker.kwargs
    with contextlib.ExitStack() as stack:
        with readable():
            options = _options_for(test, keys["name"], resume=False)
            agent = agent_of(options)
            stack.enter_context(turn_to_call(test.config, alone=False))
            address = stack.enter_context(agent.reached())
            source = test.path, (test.location[1] or 0) + 1
            driven = DrivenCall(keys, source, address, options, watcher(options))
        call = LiveCall(driven, options.unsure)
        try:
            yield call
        finally:
            if run := driven.finish():
                published(run, options)
    # What the agent said after the test's last look counts too.
    unmet = [key for key in _CHECKS_OF_A_CALL if keys.get(key)]
    if unmet and not run:
        _fail(f"UNSURE  the marker's {unmet[0]} was not checked, since the test placed no call")
    if run and run.exit_status and not call._has_failed:
        _fail(_run_text(run))


@contextlib.contextmanager
def readable() -> Iterator[None]:
    """The rig's own errors need no traceback."""
    try:
        yield
    except RigError as error:
        _fail(f"ERROR  {plain(str(error)).plain}")


def _options_for(test: pytest.Item, name: str, **fixed: Any) -> Options:
    """Each test is a run, so it gets a folder and files of its own."""
    options = Defaults("pytest").options(test.config.stash[GIVEN] | fixed)
    _keep_started(test.config, options)
    own: dict[str, Any] = {}
    if options.out:
        folder = options.out / slug(name)
        own["out"] = folder if options.resume else free_path(None, folder)
    for key, path in asdict(Outputs.of(options)).items():
        if path:
            own[key] = path.with_stem(f"{path.stem}-{slug(test.nodeid[-80:])}")
    options = replace(options, **own)
    Outputs.of(options).clear()
    return options


def _keep_started(config: pytest.Config, options: Options) -> None:
    """The agent of --rig-start serves all the tests of a session."""
    if not options.start:
        return
    if hasattr(config, "workerinput"):
        hint = "Leave -n out, or start it yourself."
        raise RigError("each worker of -n would start the agent", hint)
    stack = contextlib.ExitStack()
    config.add_cleanup(stack.close)
    stack.enter_context(start_agent(agent_of(options), None))


def _run_text(run: Run) -> str:
    calls = [call_text(call, run.folder) for call in run.calls if call.verdict != Verdict.PASS]
    own = [f"{check.verdict.upper()}  {check.name}: {check.detail}" for check in run.checks]
    return "\n\n".join([*calls, *own])


def _fail(text: str) -> NoReturn:
    raise pytest.fail.Exception(text, pytrace=False) from None


def needs_the_agent_alone(persona: Persona) -> bool:
    """Any other call could write rows, use its proxy, or be reset under way."""
    resets = persona.before_call and not persona.parallel_safe
    return bool(persona.ledger or persona.backend or resets)


@contextlib.contextmanager
def turn_to_call(config: pytest.Config, *, alone: bool) -> Iterator[None]:
    """Each worker holds its own lock while it calls. One that must be `alone` takes them all."""
    worker = getattr(config, "workerinput", {}).get("workerid")
    if not (worker and config.option.basetemp):
        yield
        return
    # xdist gives each worker on this machine a folder within one that they share.
    folder = Path(config.option.basetemp).parent / "voicerig"
    folder.mkdir(parents=True, exist_ok=True)
    gate = FileLock(folder / "gate")
    with contextlib.ExitStack() as held:
        if alone:
            held.enter_context(gate)
            for path in folder.glob("worker-*"):
                held.enter_context(FileLock(path))
        else:
            with gate:
                held.enter_context(FileLock(folder / f"worker-{worker}"))
        yield
