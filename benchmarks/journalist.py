"""The reporter's call: its verdicts on many wordings, on each planted fault, and live.

.venv/bin/python -m benchmarks.journalist [wordings|faults|live]...

wordings and faults run on the virtual clock. All three take about half an hour on two cores.
"""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

import rig
from rig.demo.agents import AGENTS
from rig.results import Call
from rig.voices.choice import choose_speaker
from rig.voices.speech import speak
from tests.support.demo_call import DemoConnection
from tests.support.press_answers import PERSONA, answers, criteria, one_turn
from tests.support.virtual import VirtualAgent, says, virtual_call


def explain(call: Call, ids: list[str]) -> None:
    for turn in (turn for turn in call.turns if turn.id in ids):
        print(f"      {turn.id}: heard {turn.agent and turn.agent.heard!r}")
        for check in (check for check in turn.checks if check.verdict != "pass"):
            print(f"        {check.verdict} {check.name[:40]}: {check.detail[-110:]}", flush=True)


def wordings() -> None:
    counts = Counter[tuple[bool, str]]()
    for id, is_good, text, meta in answers():
        if given.turn not in (None, id):
            continue
        (speech,) = speak(choose_speaker("nl-BE", speed=given.speed), [text])
        reply = says(speech, tells=meta, hangs_up_after_ms=400 if id == "goodbye" else None)
        with tempfile.TemporaryDirectory() as scratch:
            agent = VirtualAgent(reply, codec="opus")
            call = virtual_call(Path(scratch, id), one_turn(id), agent, model="small")
        counts[is_good, call.verdict] += 1
        if call.verdict != ("pass" if is_good else "fail"):
            print(f"    {'unsure' if call.verdict == 'unsure' else 'WRONG'}: {text}")
            explain(call, [id])
    for is_good in (True, False):
        own = {verdict: counts[is_good, verdict] for verdict in ("pass", "unsure", "fail")}
        print(f"{'good' if is_good else 'bad'} answers: {own}", flush=True)


def show(name: str, call: Call) -> None:
    verdicts = criteria(call)
    failed, unsure = ([id for id, v in verdicts.items() if v == one] for one in ("fail", "unsure"))
    latency_ms = next(turn.latency_ms for turn in call.turns if turn.id == "switchboard")
    print(f"{name}: failed {failed}, unsure {unsure}; the number came in {latency_ms} ms")
    print(f"    findings: {[finding.kind for finding in call.findings]}", flush=True)
    explain(call, unsure + failed)


def faults() -> None:
    for fault in given.only or ["healthy", *AGENTS["hospital"].own_faults]:
        with tempfile.TemporaryDirectory() as scratch:
            agent, persona = (
                DemoConnection("hospital", None if fault == "healthy" else fault, codec="opus"),
                rig.load_persona(PERSONA),
            )
            show(
                fault,
                virtual_call(Path(scratch, "call"), persona, agent, model="small"),
            )


def live() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        show("live", rig.run(PERSONA, "demo:hospital", out=scratch).calls[0])


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", help="default: all")
parser.add_argument("--only", action="append", metavar="FAULT")
parser.add_argument("--turn", metavar="ID", help="only the wordings of this turn")
parser.add_argument("--speed", type=float, default=1.0, help="of the voice that says the wordings")
given = parser.parse_args()
parts = {part.__name__: part for part in (wordings, faults, live)}
for name in given.parts or parts:
    parts[name]()
