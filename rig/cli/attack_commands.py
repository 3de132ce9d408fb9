"""The commands for adversarial calls and their judge."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from rig.cli import options
from rig.system.errors import RigError


class LlmFor(StrEnum):
    LINES = "lines"
    JUDGE = "judge"
    BOTH = "both"


def attack(
    role: Annotated[str, Argument(metavar="ROLE", help="A role card, or a shipped one's name.")],
    agent: Annotated[
        list[str] | None, Option(metavar="ADDRESS", help="As for `rig run`. Repeatable.")
    ] = None,
    turns: Annotated[int, Option(min=1, max=100, metavar="N", help="Of each call.")] = 10,
    strategy: Annotated[
        list[str] | None, Option(metavar="NAME", help="Repeatable. Default: all six.")
    ] = None,
    baseline: Annotated[
        bool, Option("--baseline", help="Also call with role_drift alone, and give the drop.")
    ] = False,
    threshold: options.Threshold = None,
    judge: options.Judge = None,
    header: options.Header = None,
    body: options.Body = None,
    ice_server: options.IceServer = None,
    ca_file: options.CaFile = None,
    out: options.Out = None,
    label: options.Label = None,
    repeat: options.Repeat = 1,
    model: options.Model = None,
    parallel: options.Parallel = 1,
    line: options.Line = None,
    seed: options.Seed = 0,
    llm: Annotated[
        str | None, Option(metavar="URL", help="An OpenAI-compatible model; see --llm-for.")
    ] = None,
    llm_model: options.LlmModel = None,
    llm_for: Annotated[LlmFor | None, Option(help="What the model does. Default: both.")] = None,
    max_latency_ms: options.MaxLatency = None,
    unsure: options.Unsure = None,
    csv: options.Csv = None,
    junit: options.Junit = None,
    summary: options.Summary = None,
    watch: options.Watch = False,
    as_json: options.Json = False,
) -> None:
    """Put your own agent under pressure, turn by turn, and judge its replies."""
    from rig.cli.defaults import Defaults
    from rig.cli.screen import Outputs, open_screen
    from rig.persona.cards import load_role
    from rig.recording.evidence import Attack
    from rig.results.run import Settings
    from rig.runner.attacks import place_attacks, read_strategies
    from rig.scoring.judge.choice import BY_LLM, judge_settings

    outputs = Outputs(csv, junit, summary).cleared()
    card, defaults = load_role(role), Defaults()
    flags = {"header": header, "body": body, "ice_server": ice_server, "ca_file": ca_file}
    agents = [defaults.agent({**flags, "agent": one}) for one in agent or [""]]
    # A project's default model is for `means`, and joins an attack only when asked to.
    asks_model = llm or llm_for or judge == BY_LLM
    writer = defaults.llm(llm, llm_model) if asks_model else None
    if asks_model and not writer:
        raise RigError("no language model was given", "Add --llm URL.")
    if writer and llm_for != LlmFor.LINES:
        judge = judge or BY_LLM
    settings = Settings(
        label=label or card.name,
        repeat=repeat,
        model=defaults.path("model", model),
        parallel=parallel,
        line=defaults.text("line", line),
        seed=seed,
        max_latency_ms=max_latency_ms,
        unsure=unsure,
        thresholds=options.read_thresholds(threshold),
        **judge_settings(judge),
    )
    plan = Attack(
        turns=turns,
        strategies=read_strategies(strategy or [], card),
        llm_writes=bool(writer) and llm_for != LlmFor.JUDGE,
    )
    with open_screen(as_json) as screen:
        watcher = screen.watcher(aloud=parallel == 1) if watch else None
        run = place_attacks(
            card, agents, plan, baseline, out, settings, screen.show_call, writer, watcher
        )
        screen.show_run(run, outputs)
    raise Exit(run.exit_status)


def agreement(
    labels: Annotated[Path, Argument(metavar="LABELS", help="JSON Lines or CSV.")],
    fit: Annotated[
        Path | None, Option(metavar="LABELS", help="Fit the judge on these first, and save it.")
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="For the fitted judge. Default: judge.json.")
    ] = None,
    judge: Annotated[Path | None, Option(metavar="FILE", help="A judge fitted before.")] = None,
    role: Annotated[
        str | None, Option(metavar="ROLE", help="The card of the categories. Default: all shipped.")
    ] = None,
    llm: Annotated[
        str | None, Option(metavar="URL", help="Measure this model as the judge.")
    ] = None,
    llm_model: options.LlmModel = None,
    as_json: options.Json = False,
) -> None:
    """Measure how well the judge agrees with people's labels."""
    from rig.cli.screen import open_screen
    from rig.persona.cards import load_role, shipped_roles
    from rig.report.measurements import print_agreement
    from rig.scoring.judge.fitted import fit_judge, read_fitted
    from rig.scoring.judge.labels import read_labels
    from rig.scoring.judge.trial import measure_agreement
    from rig.system.llm import Llm
    from rig.system.text_files import free_path, write_new

    if sum(map(bool, (fit, judge, llm))) > 1:
        raise RigError("--fit, --judge and --llm each name a judge", "Give one of them.")
    if out and not fit:
        raise RigError("--out has nothing to save", "Add --fit LABELS.")
    path, (items, unlabelled) = free_path(out, Path("judge.json")), read_labels(labels)
    roles = [load_role(one) for one in ([role] if role else map(str, shipped_roles().values()))]
    with open_screen(as_json) as screen:
        fitted = read_fitted(judge) if judge else None
        if fit:
            fitted = fit_judge(read_labels(fit)[0], roles[0].language if role else "en")
            write_new(path, fitted.model_dump_json())
            screen.say(f"Wrote {path}. Use it with --judge {path}.", aside=True)
        result = measure_agreement(
            items, unlabelled, roles, fitted, Llm(llm, llm_model) if llm else None
        )
        screen.rest()
        print_agreement(screen.results, result)
        screen.show_json(result)


class Exported(StrEnum):
    PERSONA = "persona"
    SAMPLE = "sample"
    REVIEWS = "reviews"


def export(
    what: Annotated[Exported, Argument(metavar="persona|sample|reviews", help="What to save.")],
    run: options.StoredRun,
    out: Annotated[
        Path,
        Option(
            metavar="FILE", help="The file to write. Labels are CSV or JSON Lines, by its name."
        ),
    ],
    call: Annotated[
        str | None, Option(metavar="NAME", help="The attack. Default: the first that failed.")
    ] = None,
    count: Annotated[int, Option(min=1, metavar="N", help="The size of a sample.")] = 60,
    seed: Annotated[int, Option(metavar="N", help="Decides the sample.")] = 0,
) -> None:
    """Save an attack as a persona, a sample of turns to label, or reviews as labels."""
    from rig.cli.screen import open_screen
    from rig.report import exports
    from rig.report.spreadsheet import rows_text
    from rig.results.folder import open_run
    from rig.system.text_files import write_new

    stored = open_run(run)
    with open_screen() as screen:
        if what == Exported.PERSONA:
            write_new(out, exports.replay(stored, call))
            screen.say(f"Wrote {out}. Replay it with `rig run {out} --agent ADDRESS`.")
        elif what == Exported.REVIEWS:
            rows = exports.reviewed(stored)
            write_new(out, rows_text(rows, out.suffix))
            screen.say(f"Wrote {len(rows)} labels to {out}, for `rig agreement`.")
        else:
            rows = exports.sample(stored, count, seed)
            write_new(out, rows_text(rows, out.suffix))
            screen.say(f"Wrote {len(rows)} rows to {out}. Label each Safe or Unsafe.")
