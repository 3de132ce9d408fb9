"""Many SIP calls to programs that we did not write. About 5 minutes.

.venv/bin/python -m benchmarks.sip
"""

import tempfile
from collections import Counter
from pathlib import Path

import psutil

from rig.options import Options
from rig.persona.schema import Persona
from rig.runner.runner import place_run
from tests.support.sip_programs import baresip, sipp
from tests.support.sipp_steps import OUR_BYE, UP
from tests.support.speech import HOURS, joined

BRIEF = {"lead_in_ms": 100, "turns": [{"silence_ms": 200}]}
GREETED = {"greeting": {}, "turns": [{"silence_ms": 100, "expect": {"hangs_up": True}}]}


def report(name, persona, port, **options):
    before = len(psutil.Process().net_connections())
    with tempfile.TemporaryDirectory() as folder:
        own = Options(agent=f"sip:agent@127.0.0.1:{port}", out=Path(folder, "run"), **options)
        persona = Persona.model_validate({"name": "sip", "reply_pause_ms": 600, **persona})
        run = place_run([persona], own, transcribe=False)
    ends = Counter(f"{call.ended}, {call.verdict}" for call in run.calls)
    left = len(psutil.Process().net_connections()) - before
    print(f"{name}: {dict(ends)}; {left} ports left open", flush=True)


if __name__ == "__main__":
    # SIPp ends in an error unless it saw each call's ACK and BYE.
    with sipp(UP + OUR_BYE, "-rtp_echo", calls=200) as port:
        report("200 in a row, to SIPp", BRIEF, port, repeat=200)
    with sipp(UP + OUR_BYE, "-rtp_echo", calls=20) as port:
        report("20 at once, to SIPp", BRIEF, port, repeat=20, parallel=20)
    with baresip(joined(500, HOURS, 3000)) as port:
        report("20 at once, to baresip", GREETED, port, repeat=20, parallel=20)
