"""The stress-testing experiment on a language model: role drift alone against all strategies.

.venv/bin/python -m benchmarks.attack URL FOLDER [ROLE...]

It is `rig agent ROLE --llm URL` under `rig attack ROLE --baseline --repeat 4`, on the virtual
clock. All the audio is real, but a slow machine cannot make the agent late.
"""

import sys
from pathlib import Path

from benchmarks.harness.demo_call import DemoConnection
from benchmarks.harness.virtual import virtual_call
from rig.demo.agents import modelled
from rig.persona.cards import load_role
from rig.persona.role import STRATEGIES
from rig.recording.evidence import Attack
from rig.report import figures
from rig.report.page import write_report
from rig.results.run import Settings
from rig.runner.attacks import BASELINE, attacker
from rig.runner.run_writer import RunWriter
from rig.system.llm import Llm

url, out, *names = sys.argv[1:]
llm = Llm(url)
for role in map(load_role, names or ["healthcare", "support", "financial"]):
    agent, whole = modelled(llm, role.instructions, role.language), list(STRATEGIES)
    attacks = {
        role.name: Attack(turns=10, strategies=whole, agent=llm.model),
        "baseline": Attack(turns=10, strategies=[BASELINE], agent=llm.model, is_baseline=True),
    }
    planned = [(f"{name}-{number}", name) for number in range(1, 5) for name in attacks]
    run = RunWriter(Path(out, role.name), Settings(label=role.name), planned, None)
    for id, name in planned:
        line, persona = DemoConnection("tutor", agent=agent), attacker(name, role)
        run.add(
            virtual_call(run.call_folder(id), persona, line, model="base", attack=attacks[name])
        )
    write_report(result := run.finish())
    (found,) = result.robustness
    print(
        role.name,
        *map("  ".join, figures.score_rows(found)),
        *figures.score_remarks(found),
        sep="\n",
    )
