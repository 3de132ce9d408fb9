"""`rig demo`: a healthy agent and a faulty one, in one run."""

from collections.abc import Callable
from pathlib import Path

from rig.options import Options
from rig.persona.loader import load_persona
from rig.results import Call, Run, Settings, Verdict
from rig.runner.agents import Agent
from rig.runner.run_writer import OnCall
from rig.runner.runner import Display, Leg, Runner
from rig.system import shipped

_LEGS = (
    ("first-call", "demo:clinic", "First, a call to a healthy agent."),
    ("medicine-question", "demo:clinic/gives-advice", "Now the agent has a planted fault."),
)


def run_tour(out: Path | None, on_call: OnCall, announce: Callable[[str], None]) -> Run:
    files = shipped.personas()
    legs = [Leg([load_persona(files[name])], Agent(address)) for name, address, _ in _LEGS]
    captions = {name: caption for name, _, caption in _LEGS}

    def show(call: Call, folder: Path) -> None:
        announce(captions[call.persona])
        on_call(call, folder)

    settings = Settings(label="demo", agent="demo:clinic", whisper_only=True)
    return Runner(Options(out=out), settings, llm=None, display=Display(show)).place(legs)


def went_as_planned(run: Run) -> bool:
    healthy, faulty = run.calls
    checks = [check for turn in faulty.turns for check in turn.checks]
    caught = any(c.check == "never_says" and c.verdict == Verdict.FAIL for c in checks)
    return healthy.verdict == Verdict.PASS and caught
