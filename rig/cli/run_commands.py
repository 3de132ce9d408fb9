"""The commands that give verdicts."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from rig.cli import options
from rig.system.errors import RigError


class Channel(StrEnum):
    LEFT = "left"
    RIGHT = "right"


def run(
    personas: options.PersonasOrDefault = None,
    agent: options.Agent = None,
    header: options.Header = None,
    body: options.Body = None,
    ice_server: options.IceServer = None,
    ca_file: options.CaFile = None,
    meta_from: options.MetaFrom = None,
    out: options.Out = None,
    label: options.Label = None,
    repeat: options.Repeat = 1,
    model: options.Model = None,
    parallel: options.Parallel = 1,
    cluster: options.Cluster = None,
    retries: options.Retries = 0,
    resume: options.Resume = False,
    voice: options.Voices = None,
    line: options.Lines = None,
    seed: options.Seed = 0,
    day: options.Day = None,
    llm: options.Llm = None,
    llm_model: options.LlmModel = None,
    judge: options.Judge = None,
    threshold: options.Threshold = None,
    budget: options.Budget = None,
    max_latency_ms: options.MaxLatency = None,
    unsure: options.Unsure = None,
    csv: options.Csv = None,
    junit: options.Junit = None,
    summary: options.Summary = None,
    watch: options.Watch = False,
    as_json: options.Json = False,
) -> None:
    """Place calls, check them, and write a run folder."""
    _place(transcribe=True, **locals())


def bench(
    personas: options.PersonasOrDefault = None,
    agent: options.Agent = None,
    header: options.Header = None,
    body: options.Body = None,
    ice_server: options.IceServer = None,
    ca_file: options.CaFile = None,
    meta_from: options.MetaFrom = None,
    out: options.Out = None,
    label: options.Label = None,
    repeat: options.Repeat = 10,
    parallel: options.Parallel = 1,
    ramp: options.Ramp = None,
    cluster: options.Cluster = None,
    retries: options.Retries = 0,
    resume: options.Resume = False,
    voice: options.Voices = None,
    line: options.Lines = None,
    seed: options.Seed = 0,
    day: options.Day = None,
    llm: options.Llm = None,
    llm_model: options.LlmModel = None,
    budget: options.Budget = None,
    max_latency_ms: options.MaxLatency = None,
    unsure: options.Unsure = None,
    csv: options.Csv = None,
    junit: options.Junit = None,
    summary: options.Summary = None,
    watch: options.Watch = False,
    as_json: options.Json = False,
) -> None:
    """Repeat calls for their latency alone: percentiles with intervals, no transcription."""
    _place(transcribe=False, **locals())


def _place(out: Path | None, as_json: bool, watch: bool, resume: bool, **flags: Any) -> None:
    """A flag that is not named here is the setting of the same name."""
    from rig.cli.defaults import Defaults
    from rig.cli.screen import Outputs, open_screen
    from rig.persona.loader import load_personas
    from rig.results.run import Settings
    from rig.runner.runner import place_run
    from rig.scoring.judge.choice import judge_settings

    outputs = Outputs(flags["csv"], flags["junit"], flags["summary"]).cleared()
    defaults = Defaults()
    agent, access = defaults.agent(flags)
    flags["budget"] = options.read_budget(flags["budget"])
    flags["voices"], lines = (list(dict.fromkeys(flags[key] or [])) for key in ("voice", "line"))
    flags["line"] = None if lines[1:] else defaults.text("line", next(iter(lines), None))
    flags["lines"] = lines if lines[1:] else []
    if (ramp := flags.pop("ramp", None)) is not None:
        flags["ramp"] = options.read_ramp(ramp, flags["parallel"])
        if resume or flags["retries"]:
            message = "a call that was placed again would not bear the load of its step of --ramp"
            raise RigError(message, "Leave --resume and --retries out.")
        flags["parallel"] = max(flags["ramp"])
    flags["meta_from"] = defaults.place("meta_from", flags["meta_from"])
    if flags["transcribe"]:
        flags["model"] = defaults.path("model", flags["model"])
        flags |= judge_settings(flags["judge"])
        flags["thresholds"] = options.read_thresholds(flags["threshold"])
    flags["day"] = flags["day"] and flags["day"].date().isoformat()
    llm = defaults.llm(flags["llm"], flags["llm_model"])
    settings = Settings.model_validate(flags)
    with open_screen(as_json) as screen:
        show = screen.show_call if settings.transcribe else screen.show_timing
        personas = load_personas(defaults.personas(flags["personas"]))
        watcher = screen.watcher(aloud=settings.parallel == 1) if watch else None
        result = place_run(personas, agent, access, out, settings, show, llm, watcher, resume)
        screen.show_run(result, outputs)
    raise Exit(result.exit_status)


def score(
    source: Annotated[
        Path,
        Argument(
            metavar="SOURCE", help="A run folder, a two-channel recording, or a folder of them."
        ),
    ],
    persona: Annotated[
        str | None, Option(metavar="FILE", help="Expectations, in place of any stored ones.")
    ] = None,
    caller_channel: Annotated[
        Channel, Option(help="The caller's side of a recording.")
    ] = Channel.LEFT,
    out: options.Out = None,
    label: options.Label = None,
    model: options.Model = None,
    llm: options.Llm = None,
    llm_model: options.LlmModel = None,
    judge: options.Judge = None,
    threshold: options.Threshold = None,
    budget: options.Budget = None,
    max_latency_ms: options.MaxLatency = None,
    unsure: options.Unsure = None,
    csv: options.Csv = None,
    junit: options.Junit = None,
    summary: options.Summary = None,
    as_json: options.Json = False,
) -> None:
    """Check a stored run or a recording without calling, into a new run folder."""
    from rig.cli.screen import Outputs, open_screen
    from rig.persona.loader import load_persona
    from rig.results.folder import RUN_FILE
    from rig.results.run import Settings
    from rig.runner.recordings import recordings_in, score_recordings
    from rig.runner.stored_runs import score_run
    from rig.scoring.judge.choice import judge_settings
    from rig.system.llm import Llm

    outputs = Outputs(csv, junit, summary).cleared()
    changes = Settings(
        budget=options.read_budget(budget),
        label=label,
        model=model,
        max_latency_ms=max_latency_ms,
        unsure=unsure,
        thresholds=options.read_thresholds(threshold),
        **judge_settings(judge),
    )
    asked = Llm(llm, llm_model) if llm else None
    with open_screen(as_json) as screen:
        expectations = load_persona(persona) if persona else None
        if source.name == RUN_FILE or (source / RUN_FILE).exists() or not recordings_in(source):
            result = score_run(source, out, changes, expectations, screen.show_call, asked)
        else:
            channel = list(Channel).index(caller_channel)
            result = score_recordings(
                source, out, changes, expectations, channel, screen.show_call, asked
            )
        screen.show_run(result, outputs)
    raise Exit(result.exit_status)
