"""The commands for trying the rig itself."""

import contextlib
import shlex
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from rig.cli import options
from rig.cli.options import argument, open_screen, option
from rig.options import read_values


def demo(out: Path | None = option("FOLDER", "The run folder. Default: runs/<time>-demo.")) -> None:
    """See one call pass, and one in which the rig catches a planted fault.

    It exits 0 if both go as planned.
    """
    from rig.cli.quickstart import run_tour, went_as_planned
    from rig.report.page import write_report

    with open_screen() as screen:
        result = run_tour(out, screen.show_call, lambda text: screen.say(text + "\n", "bold"))
        if went_as_planned(result):
            screen.say("As planned: the healthy agent passed, and the planted fault was caught.")
            screen.say(f"Report, with both recordings: {write_report(result)}")
            screen.say("Next, `rig init` writes a persona for your own agent.")
            return
        screen.show_run(result)
        screen.say("\nThat was not the plan: one pass, and one caught fault. Try `rig doctor`.")
    raise Exit(2)


def agent(
    name: str = argument("NAME", "A demo agent; with --llm, a role card.", "clinic"),
    port: options.Port = 8765,
    fault: str | None = option("NAME", "A fault to plant, such as gives-advice or slow."),
    llm: str | None = option("URL", "Play the role on this OpenAI-compatible model."),
    llm_model: Annotated[str | None, options.flag("llm_model")] = None,
    sip: Annotated[bool, Option("--sip", help="Answer SIP calls, over UDP and TCP.")] = False,
) -> None:
    """Serve a demo agent at /offer or over SIP, on this machine only."""
    from rig.demo.agents import find_agent, modelled
    from rig.demo.serve import serve_agent
    from rig.persona.cards import load_role
    from rig.system.llm import Llm

    if llm:
        role, model = load_role(name), Llm(llm, llm_model)
        model.chat([{"role": "user", "content": "Hello."}], 1)  # Or the first caller finds out.
        served = modelled(model, role.instructions, role.language)
    else:
        served = find_agent(name)

    def announce(url: str, variables: Mapping[str, str]) -> None:
        screen.say(f"Listening at {url}")
        if variables:
            screen.say("For personas that read its ledger or stand before its backend:")
            screen.say(shlex.join(["export", *map("=".join, variables.items())]))

    with open_screen() as screen, contextlib.suppress(KeyboardInterrupt):
        serve_agent(served, fault, port, announce, over_sip=sip)


def doctor(
    agent: str | None = option("ADDRESS", "Try one call there, and say where it fails."),
    headers: Annotated[list[str] | None, options.flag("headers")] = None,
    body: Annotated[list[str] | None, options.flag("body")] = None,
    ice_servers: Annotated[list[str] | None, options.flag("ice_servers")] = None,
    ca_file: Annotated[str | None, options.flag("ca_file")] = None,
    sip_proxy: Annotated[str | None, options.flag("sip_proxy")] = None,
    sip_user: Annotated[str | None, options.flag("sip_user")] = None,
    sip_password: Annotated[str | None, options.flag("sip_password")] = None,
    sip_public_address: Annotated[str | None, options.flag("sip_public_address")] = None,
) -> None:
    """Say what is missing or damaged on this machine, and how to get it.

    It exits 2 on damage, if the demo could not run, or if the agent cannot be reached.
    """
    flags = dict(locals())
    from rig.cli.defaults import Defaults
    from rig.cli.doctor import examine, examine_agent

    if agent:
        chosen = partial(Defaults("run").options, read_values(flags, "flag"))
        with open_screen() as screen:
            is_well = examine_agent(chosen, lambda state, text: screen.say(f"{state:8} {text}"))
        raise Exit(0 if is_well else 2)
    with open_screen() as screen:
        needs = examine()
        for need in needs:
            screen.say(f"{need.state:8} {need.name}", "" if need.met else "bold")
            if not need.met:
                screen.say(f"         {need.why}\n         {need.command}")
    raise Exit(2 if any(need.state in ("MISSING", "DAMAGED") for need in needs) else 0)


def fetch(
    names: list[str] | None = argument(
        "NAME...",
        "Whisper models, voices, demo, parakeet, sentences, reader, recordings, "
        "prompts, judge or judge-multilingual. Default: demo, parakeet and sentences, which "
        "English personas need.",
        None,
    ),
) -> None:
    """Download models ahead of time, for a machine that will be offline."""
    from rig.cli.doctor import download

    with open_screen() as screen:
        for name in names or ("demo", "parakeet", "sentences"):
            download(name)
            screen.say(f"{name} is ready")


def calibrate(
    turns: int = option("N", "Turns for each condition.", 20, min=1),
    seed: Annotated[int, options.flag("seed")] = 0,
    as_json: options.Json = False,
) -> None:
    """Measure the latency meter's own error on this machine.

    It takes about two minutes.
    """
    from rig.calibration import trials
    from rig.calibration.conditions import standard_conditions
    from rig.report.console.measurements import print_calibration
    from rig.results import exit_status

    with open_screen(as_json=as_json) as screen:
        result = trials.calibrate(standard_conditions(), turns, seed)
        screen.rest()
        print_calibration(screen.results, result)
        screen.show_json(result)
    raise Exit(exit_status(result.verdict))
