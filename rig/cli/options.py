"""Arguments and flags that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option


class UnsureAs(StrEnum):
    PASS = "pass"
    FAIL = "fail"


Personas = Annotated[
    list[str],
    Argument(metavar="PERSONA...", help="Persona files, folders of them, or shipped names."),
]
Agent = Annotated[
    str, Option(metavar="ADDRESS", help="Where the agent is: http://HOST/offer, or demo:clinic.")
]
Out = Annotated[
    Path | None, Option(metavar="FOLDER", help="The run folder. Default: runs/<time>-<label>.")
]
Label = Annotated[str | None, Option(help="A name for the run.")]
Repeat = Annotated[int, Option(min=1, metavar="N", help="Calls to place for each persona.")]
Model = Annotated[
    str | None,
    Option(metavar="NAME_OR_FOLDER", help="The Whisper model. Default: chosen by language."),
]
MaxLatency = Annotated[
    int | None, Option(min=1, metavar="N", help="A latency budget that overrides every other.")
]
Unsure = Annotated[UnsureAs | None, Option(help="Exit as if an unsure run had this verdict.")]
Json = Annotated[
    bool, Option("--json", help="Print the result as JSON, and all else on standard error.")
]
