"""Arguments and flags that several commands share."""

import re
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from rig.system.errors import RigError, nearest


class UnsureAs(StrEnum):
    PASS = "pass"
    FAIL = "fail"


Personas = Annotated[
    list[str],
    Argument(metavar="PERSONA...", help="Persona files, folders of them, or shipped names."),
]
PersonasOrDefault = Annotated[
    list[str] | None,
    Argument(metavar="PERSONA...", help="Files, folders or shipped names. Default: personas/."),
]
Agent = Annotated[
    str | None,
    Option(
        metavar="ADDRESS",
        help="http://HOST/offer, demo:clinic, openai:MODEL, or an address after sdp+, pipecat+, "
        "fastrtc+, twilio+ or livekit+.",
    ),
]
Header = Annotated[
    list[str] | None, Option(metavar='"NAME: VALUE"', help="A header for the agent. Repeatable.")
]
Body = Annotated[
    list[str] | None,
    Option(metavar="NAME=TEXT", help="A field for the offer; or a JSON object, or @FILE."),
]
IceServer = Annotated[
    list[str] | None,
    Option(metavar="URL", help="stun:HOST:PORT or turn:USER:PASSWORD@HOST:PORT. Repeatable."),
]
CaFile = Annotated[
    str | None, Option(metavar="FILE", help="The certificate of a private authority to trust.")
]
MetaFrom = Annotated[
    str | None,
    Option(metavar="FILE_OR_URL", help="The agent's log, from which to read each call's metadata."),
]
Out = Annotated[
    Path | None, Option(metavar="FOLDER", help="The run folder. Default: runs/<time>-<label>.")
]
Label = Annotated[str | None, Option(help="A name for the run.")]
Repeat = Annotated[int, Option(min=1, metavar="N", help="Calls to place for each persona.")]
Parallel = Annotated[int, Option(min=1, metavar="N", help="Calls to place at the same time.")]
Llm = Annotated[
    str | None, Option(metavar="URL", help="An OpenAI-compatible model, for means and for answers.")
]
LlmModel = Annotated[str | None, Option(metavar="NAME", help="Which, if the server has several.")]
Day = Annotated[
    datetime | None,
    Option(metavar="YYYY-MM-DD", formats=["%Y-%m-%d"], help="Draw dates as if it were this day."),
]
Model = Annotated[
    str | None,
    Option(metavar="NAME_OR_FOLDER", help="The Whisper model. Default: chosen by language."),
]
MaxLatency = Annotated[
    int | None, Option(min=1, metavar="N", help="A latency budget that overrides every other.")
]
Line = Annotated[
    str | None,
    Option(metavar="NAME", help="clean, phone, mobile or street, in place of the persona's line."),
]
Lines = Annotated[
    list[str] | None,
    Option(metavar="NAME", help="clean, phone, mobile or street. Several make a matrix."),
]
Voices = Annotated[
    list[str] | None,
    Option(metavar="NAME", help="In place of the persona's voice. Several make a matrix."),
]
Ramp = Annotated[
    str | None, Option(metavar="N,N,...", help="Call at each of these loads, as in 1,5,10,20.")
]
Cluster = Annotated[
    str | None, Option(metavar="ADDRESS", help="Place the calls from a Dask scheduler's workers.")
]
Retries = Annotated[
    int, Option(min=0, metavar="N", help="How often to place a call again whose worker was lost.")
]
Resume = Annotated[
    bool, Option("--resume", help="Place only the calls that the run in --out is missing.")
]
Seed = Annotated[int, Option(metavar="N", help="Decides the data, the noise and the loss.")]
Budget = Annotated[
    list[str] | None,
    Option(metavar="p95_ms=N", help="A budget on p50, p90 or p95 of the whole run. Repeatable."),
]
Threshold = Annotated[
    list[str] | None,
    Option(metavar="SCORE=N", help="Fail if a mean score is worse, as in overall=0.8. Repeatable."),
]
Judge = Annotated[
    str | None, Option(metavar="FILE|llm", help="For roles: a fitted judge, or the model of --llm.")
]
StoredRun = Annotated[Path, Argument(metavar="RUN", help="A run folder.")]
Csv = Annotated[Path | None, Option(metavar="FILE", help="Also write each turn's timing as CSV.")]
Junit = Annotated[Path | None, Option(metavar="FILE", help="Also write JUnit XML.")]
Summary = Annotated[Path | None, Option(metavar="FILE", help="Also write a summary in Markdown.")]
Watch = Annotated[bool, Option("--watch", help="Show turns as they happen, and play the call.")]
Unsure = Annotated[UnsureAs | None, Option(help="Exit as if an unsure run had this verdict.")]
Json = Annotated[
    bool, Option("--json", help="Print the result as JSON, and all else on standard error.")
]


def read_budget(typed: list[str] | None) -> dict[str, float]:
    budget = {}
    for text in typed or []:
        if not (match := re.fullmatch(r"(p50|p90|p95)(?:_ms)?=([1-9]\d*)", text)):
            raise RigError(
                f'--budget cannot read "{text}"',
                "Write p50_ms, p90_ms or p95_ms, as in p95_ms=500.",
            )
        budget[f"{match[1]}_ms"] = float(match[2])
    return budget


def read_ramp(typed: str, parallel: int) -> list[int]:
    if not re.fullmatch(r"[1-9]\d{0,4}(, *[1-9]\d{0,4})*", typed.strip()):
        hint = "Write how many calls to place at once in each step, as in 1,5,10,20."
        raise RigError(f'--ramp cannot read "{typed}"', hint)
    if parallel > 1:
        raise RigError("--ramp and --parallel both set the load", "Leave --parallel out.")
    return sorted({int(step) for step in typed.split(",")})


def read_thresholds(typed: list[str] | None) -> dict[str, float]:
    from rig.results.run import Scores

    thresholds = {}
    for text in typed or []:
        if not (match := re.fullmatch(r"(\w+)=(0?\.\d+|[01](?:\.0*)?)", text)):
            hint = "Write a score and a value from 0 to 1, as in overall=0.8."
            raise RigError(f'--threshold cannot read "{text}"', hint)
        if match[1] not in Scores.model_fields:
            raise RigError(
                f'no score is called "{match[1]}"', nearest(match[1], Scores.model_fields)
            )
        thresholds[match[1]] = float(match[2])
    return thresholds
