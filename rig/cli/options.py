"""The flags of the commands that make a run, and the arguments that several commands share."""

import inspect
from collections.abc import Callable, Mapping
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from rig.options import OPTIONS, options_of, read_values
from rig.options.kinds import Number, Several

if TYPE_CHECKING:
    from rig.cli.screen import Screen

Command = Callable[..., None]

PersonasOrDefault = Annotated[
    list[str] | None,
    Argument(
        metavar="PERSONA...",
        help="A file, a folder that is searched for .yaml and .yml, or a shipped name: first-call, "
        "medicine-question, quiet-caller, book-a-table, persona_09_lara_de_witte, voicemail, "
        "phone-menu, or the suites any-agent and red-flag. "
        "By default the project's personas, or the folder personas/.",
    ),
]
StoredRun = Annotated[Path, Argument(metavar="RUN", help="A run folder.")]
Port = Annotated[int, Option(min=0, max=65535, metavar="N", help="The port. 0 takes a free one.")]
Json = Annotated[
    bool, Option("--json", help="Print the result as JSON, and all else on standard error.")
]
Verbose = Annotated[bool, Option("--verbose", help="Show the calls that pass in full, too.")]


class Channel(StrEnum):
    LEFT = "left"
    RIGHT = "right"


class Speaker(StrEnum):
    CALLER = "caller"
    AGENT = "agent"


AgentFile = Annotated[
    Path | None,
    Argument(
        metavar="[AGENT_FILE]", help="The agent's side, where the first is the caller's alone."
    ),
]
CallerChannel = Annotated[
    Channel, Option(metavar="left|right", help="The caller's channel in a recording.")
]
FirstSpeaker = Annotated[
    Speaker | None,
    Option(
        metavar="agent|caller", help="Who speaks first in a mono mix. By default, its words tell."
    ),
]


def option(metavar: str, help: str, default: object = None, *flags: str, **more: Any) -> Any:
    return Option(default, *flags, metavar=metavar, help=help, **more)


def argument(metavar: str, help: str, default: object = ...) -> Any:
    return Argument(default, metavar=metavar, help=help)


def flag(name: str, shown_default: object = None) -> Any:
    """The flag of a run option, as typer declares one."""
    own = OPTIONS[name]
    help = own.help + " Repeatable." * isinstance(own.kind, Several)
    more: dict[str, Any] = {"formats": ["%Y-%m-%d"]}
    if isinstance(own.kind, Number):
        help += f" Default: {shown_default}." * (shown_default is not None)
        more = {"min": own.kind.least, "max": own.kind.most}
    return Option(own.flag, metavar=own.metavar or None, help=help, **more)


def open_screen(*, as_json: bool = False) -> "Screen":
    """Loaded on use, so that `rig --help` stays quick."""
    from rig.cli.screen import Screen

    return Screen(as_json=as_json)


def with_run_options(command: Command) -> Command:
    """Give the command a flag for each of its options. They arrive in its `**flags`.

    A flag that was not typed is None, so that a variable or the project can supply it.
    """
    parameters, keyword = inspect.signature(command).parameters, inspect.Parameter.KEYWORD_ONLY
    *every, _ = parameters.values()
    for own in options_of(command.__name__):
        if own.name not in parameters:
            declared = flag(own.name, own.default_of(command.__name__))
            kind = Annotated[own.kind.flag_type | None, declared]  # type: ignore[name-defined]
            every.append(inspect.Parameter(own.name, keyword, default=None, annotation=kind))
    command.__signature__ = inspect.Signature(every)  # type: ignore[attr-defined]
    return command


def typed(flags: Mapping[str, Any]) -> dict[str, Any]:
    """The values of those that were typed. It first removes any old verdict that they name."""
    from rig.report.outputs import Outputs

    Outputs(flags["csv"], flags["junit"], flags["summary"]).clear()
    return read_values(flags, "flag")
