"""The commands for writing personas."""

from collections import Counter
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer.core import TyperCommand

from rig.cli import options
from rig.cli.options import argument, open_screen, option
from rig.system import shipped
from rig.system.errors import RigError

if TYPE_CHECKING:
    from rig.runner.production.channels import Layout

SCHEMA = "persona.schema.json"


def init(
    folder: Path = argument("FOLDER", "Where to put it.", Path("personas")),
    prompt: Path | None = option(
        "FILE", "Draft a suite from this system prompt instead.", None, "--from"
    ),
    llm: str | None = option("URL", "Let this model read the prompt of --from."),
    llm_model: Annotated[str | None, options.flag("llm_model")] = None,
) -> None:
    """Write a first persona, my-agent.yaml, to edit into your own."""
    if prompt:
        _draft(prompt, folder, llm, llm_model)
        return
    from rig.persona.json_schema import persona_schema
    from rig.system.files import write_new

    path = folder / "my-agent.yaml"
    if path.exists():
        raise RigError(f"{path} exists already", "Edit it, or name another folder.")
    example = shipped.personas()["first-call"].read_text(encoding="utf-8")
    write_new(path, f"# yaml-language-server: $schema={SCHEMA}\n{example}")
    if not (folder / SCHEMA).exists():
        write_new(folder / SCHEMA, persona_schema())
    print(f"Wrote {path}. Try it:\n  rig run {path} --agent demo:clinic")


def _draft(prompt: Path, folder: Path, url: str | None, model: str | None) -> None:
    from rig.importers.prompts import draft_suite
    from rig.system.llm import Llm

    with open_screen() as screen:
        files, draft = draft_suite(prompt, folder, Llm(url, model) if url else None)
        for sentence in draft.unused:
            screen.say(f"not used  {sentence}", "dim")
        for path in files:
            screen.say(f"wrote     {path}")
        screen.say(f"These are drafts. Edit them, and then: rig run {folder} --agent ADDRESS")


def schema() -> None:
    """Print the JSON Schema of a persona file, for completion in an editor."""
    from rig.persona.json_schema import persona_schema

    print(persona_schema(), end="")


class WithBareVoice(TyperCommand):
    """Lets --voice stand with no name after it."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        for at in [at for at, typed in enumerate(args) if typed == "--voice"]:
            following = "".join(args[at + 1 : at + 2])
            path = Path(following)
            is_file = path.suffix not in ("", ".onnx", ".bin") and path.exists()
            if not following or following.startswith("-") or is_file:
                args[at] = "--voice=auto"
        return super().parse_args(ctx, args)


def import_(
    file: Path = argument("FILE", "A recording, text, Markdown or CSV."),
    agent_file: options.AgentFile = None,
    out: Path | None = option("FILE", "The persona file to write. Default: personas/NAME.yaml."),
    language: str | None = option(
        "CODE", "The caller's language. Default: detected from the lines."
    ),
    voice: str | None = option(
        "[NAME]",
        "Speak a recording's words anew, in this voice or the usual one, and keep none "
        "of its audio.",
    ),
    caller_channel: options.CallerChannel = options.Channel.LEFT,
    first_speaker: options.FirstSpeaker = None,
    whisper_only: Annotated[bool, options.flag("whisper_only")] = False,
) -> None:
    """Turn a recorded call, a spreadsheet, or a test written for people into a persona."""
    from rig.audio.files import is_audio
    from rig.recording.folder import slug
    from rig.runner.production.channels import layout_of
    from rig.system.files import free_path

    out = out or Path("personas", f"{slug(file.stem)}.yaml")
    if file.is_dir():
        hint = f"Import one of its files. `rig score {file}` lists its recordings, the worst first."
        raise RigError(f"{file} is a folder", hint)
    if is_audio(file):
        layout = layout_of(caller_channel, agent_file, first_speaker)
        _import_recording(file, layout, free_path(out, out), language, voice, whisper_only)
    elif voice or agent_file:
        hint = "--voice and a second file are for a recording, such as a WAV or an MP3."
        raise RigError(f"{file} is no recording", hint)
    else:
        _import_text(file, out, language)


def _import_recording(
    file: Path,
    layout: "Layout",
    out: Path,
    language: str | None,
    voice: str | None,
    whisper_only: bool,
) -> None:
    from rig.audio.samples import resample
    from rig.importers.recording import import_recording
    from rig.recording.journal import RECORDING_HZ
    from rig.runner.production.channels import read_call

    with open_screen() as screen:
        caller, agent, setup = read_call(file, layout, None, None, language)
        channels = resample(caller, RECORDING_HZ), resample(agent, RECORDING_HZ)
        draft = import_recording(channels, setup, file, out, voice, whisper_only=whisper_only)
        for number, turn in enumerate(draft.persona["turns"], start=1):
            said = turn.get("say") or turn.get("words")
            said = said or ("[sound]" if "play" in turn else "[silence]")
            screen.say(
                f"turn {number:<3} {said}" + "  (interrupts)" * ("interrupt_after_ms" in turn)
            )
        for remark in draft.remarks:
            screen.say(remark, "yellow")
        kept = "the caller's own voice" if draft.sounds else "the caller's words, but not the voice"
        screen.say(f"Wrote {out}, which holds {kept}.", "bold")
        screen.say(f"Its checks are drafts. Edit them, and then: rig run {out} --agent ADDRESS")


def _import_text(file: Path, out: Path, language: str | None) -> None:
    from rig.importers.prose.conversion import import_prose
    from rig.importers.spreadsheet import SUFFIXES, import_sheet
    from rig.results import counted

    with open_screen() as screen:
        if file.suffix.lower() in SUFFIXES:
            persona, noted = import_sheet(file, out, language)
            for name in noted:
                screen.say(f'The column "{name}" is no check, and is kept as notes.')
        else:
            made = import_prose(file, out, language)
            persona = made.persona
            count = Counter(fate.became for fate in made.fates)
            for fate in made.fates:
                screen.say(f"turn {fate.turn:<3} {fate.became:9} {fate.text}")
            screen.say(
                f"\nOf {len(made.fates)} post-call lines, {count['check']} became checks, "
                f"{count['criterion']} criteria, and {count['both']} both, with a check on a part."
            )
            if made.criteria:
                screen.say(f"The {made.criteria} pass criteria are kept under criteria.")
        if any("criteria" in part for part in (persona, *persona["turns"])):
            screen.say(
                "A criterion is unsure until a model or a review decides it. Or turn it into "
                "checks, or move it to notes, which decide nothing."
            )
        turns, tag = counted(len(persona["turns"]), "turn"), persona["language"]
        screen.say(f"Wrote {out}, with {turns} in the language {tag}.", "bold")


def validate(personas: options.PersonasOrDefault = None) -> None:
    """Find mistakes in personas and role cards without calling.

    It also prints each persona's SHA-256.
    """
    from rig.cli.project import default_personas
    from rig.persona.loader import load_all
    from rig.persona.role import Role
    from rig.persona.schema import Persona
    from rig.results import counted

    with open_screen() as screen:
        for name, part in load_all(personas or default_personas()):
            if isinstance(part, Persona):
                screen.say(f"{name}: ok, {counted(len(part.turns), 'turn')}")
                screen.say(f"  sha256: {part.sha256}", aside=True)
            else:
                screen.say(f"{name}: ok, a role card" + "'s lines" * (not isinstance(part, Role)))


def render(
    personas: list[str] = argument(
        "PERSONA...", "Persona files, folders of them, or shipped names."
    ),
    out: Path = option("FOLDER", "Gets a folder for each persona.", ...),
) -> None:
    """Write each turn and answer as a WAV, to hear what the agent will."""
    from rig.audio.files import write_wav
    from rig.call.script import render_script
    from rig.checks.placeholders import draw
    from rig.persona.loader import load_personas
    from rig.recording.folder import slug

    with open_screen() as screen:
        for persona in load_personas(personas):
            script = render_script(persona, persona.drawn(draw(persona.data, 0, date.today())))
            folder = out / slug(persona.name)
            folder.mkdir(parents=True, exist_ok=True)
            screen.say(f"{persona.name}: {script.speaker or 'no voice needed'}", "bold")
            turns = {f"{at:02}": turn for at, turn in enumerate(persona.turns, start=1)}
            numbered = enumerate(persona.answers, start=1)
            answers = {f"answer-{at:02}": answer for at, answer in numbered if not answer.repeat}
            for name, turn in {**turns, **answers}.items():
                path = folder / f"{name}{f'-{slug(turn.id)}' if turn.id else ''}.wav"
                write_wav(path, script.clip(turn))
                screen.say(f"  {path}")
