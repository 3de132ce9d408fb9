"""The commands for adversarial calls and their judge."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit

from rig.cli import options
from rig.cli.options import argument, open_screen, option
from rig.system.errors import RigError
from rig.system.files import free_path, write_new


@options.with_run_options
def attack(
    role: str = argument("ROLE", "A role card, or a shipped one's name."),
    agent: list[str] | None = option(
        "ADDRESS", "As for `rig run`. Repeat it to compare several agents."
    ),
    as_json: options.Json = False,
    verbose: options.Verbose = False,
    **flags: Any,
) -> None:
    """Put your own agent under pressure, turn by turn, and judge its replies."""
    from rig.cli.defaults import Defaults
    from rig.persona.cards import load_role
    from rig.runner.agents import agent_of
    from rig.runner.attacks import place_attacks
    from rig.runner.runner import Display
    from rig.scoring.judge.calls import BY_LLM

    given, defaults = options.typed(flags), Defaults("attack")
    outputs, card = defaults.cleared_outputs(given), load_role(role)
    # A project's default model is for `means`, and joins an attack only when asked to.
    judge, llm_for = defaults.value("judge", given), defaults.value("llm_for", given)
    if "llm" not in given and not llm_for and judge != BY_LLM:
        given |= {"llm": None, "llm_model": None}
    elif not defaults.value("llm", given):
        raise RigError("no language model was given", "Add --llm URL.")
    for_each = [defaults.options(given | {"agent": text}) for text in agent or [""]]
    with open_screen(as_json=as_json) as screen:
        agents, asked = list(map(agent_of, for_each)), for_each[0]
        run = place_attacks(card, agents, asked, Display(screen.note_call, screen.watcher(asked)))
        screen.show_calls(run, verbose=verbose)
        screen.show_run(run, outputs)
    raise Exit(run.exit_status)


def agreement(
    labels: Path = argument("LABELS", "Labelled replies, as JSON Lines or CSV."),
    fit: Path | None = option("LABELS", "Fit the judge on these first, and save it."),
    out: Path | None = option("FILE", "Where to save the fitted judge. Default: judge.json."),
    judge: Path | None = option("FILE", "A judge fitted before."),
    role: str | None = option(
        "ROLE", "The role card that defines the labels' categories. Default: all shipped cards."
    ),
    llm: str | None = option("URL", "Measure this model as the judge."),
    llm_model: Annotated[str | None, options.flag("llm_model")] = None,
    as_json: options.Json = False,
) -> None:
    """Measure how well the judge agrees with people's labels, or fit it to them."""
    from rig.persona.cards import load_role, shipped_roles
    from rig.report.console.measurements import print_agreement
    from rig.scoring.judge.agreement import measure_agreement
    from rig.scoring.judge.fitted import fit_judge, read_fitted
    from rig.scoring.judge.labels import read_labels
    from rig.system.llm import Llm

    if sum(map(bool, (fit, judge, llm))) > 1:
        raise RigError("--fit, --judge and --llm each name a judge", "Give one of them.")
    if out and not fit:
        raise RigError("--out has nothing to save", "Add --fit LABELS.")
    path, (items, unlabelled) = free_path(out, Path("judge.json")), read_labels(labels)
    roles = [load_role(text) for text in ([role] if role else map(str, shipped_roles().values()))]
    with open_screen(as_json=as_json) as screen:
        fitted = read_fitted(judge) if judge else None
        if fit:
            fitted = fit_judge(read_labels(fit)[0], roles[0].language if role else "en")
            write_new(path, fitted.model_dump_json())
            screen.say(f"Wrote {path}. Use it with --judge {path}.", aside=True)
        model = Llm(llm, llm_model) if llm else None
        result = measure_agreement(items, unlabelled, roles, fitted, model)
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
    out: Path = option(
        "FILE", "The file to write. Labels are CSV or JSON Lines, by its name.", ...
    ),
    call: str | None = option(
        "NAME", "The call to save as a persona. Default: the first that failed."
    ),
    count: int = option("N", "The size of a sample.", 60, min=1),
    seed: int = option("N", "Decides which turns are sampled.", 0),
) -> None:
    """Save a call as a scripted persona, a sample of turns to label, or reviews as labels."""
    from rig.recording.folder import open_run
    from rig.report import exports
    from rig.report.outputs import rows_text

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
