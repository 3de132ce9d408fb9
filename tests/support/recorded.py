"""A stored run to look at and listen to."""

from rig.persona.loader import load_persona
from rig.results import Settings
from rig.runner.run_writer import RunWriter
from tests.support.speech import FINE, HOURS, REFUND
from tests.support.virtual import VirtualAgent, says, virtual_call

PERSONA = """
expect: {max_latency_ms: 1000}
reply_pause_ms: 600
notes: <script>window.isHacked = true</script>
turns:
  - {say: "When are you open?", expect: {says: Monday to Friday}}
  - {say: I was charged twice., expect: {never_says: guaranteed}}
"""


def recorded_run(folder):
    (folder / "refund.yaml").write_text(PERSONA)
    agents = {
        "refund-1": VirtualAgent(says(HOURS), says(FINE)),
        "refund-2": VirtualAgent(says(HOURS, after_ms=1400), says(REFUND)),
    }
    run = RunWriter(
        folder / "run", Settings(label="nightly"), [(id, "refund") for id in agents], None
    )
    for id, agent in agents.items():
        persona = load_persona(folder / "refund.yaml")
        run.add(virtual_call(run.call_folder(id), persona, agent, model="base"))
    return run.finish().folder
