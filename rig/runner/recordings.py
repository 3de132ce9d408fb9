"""Scoring two-channel recordings from anywhere."""

from pathlib import Path

import numpy as np

from rig.audio.edges import find_speech
from rig.audio.files import SUFFIXES, checked_length_s, read_channels
from rig.audio.samples import Samples, cut, level_db, resample, to_ms
from rig.hearing.models import default_model
from rig.hearing.whisper import Encoded, load_whisper
from rig.options import Options
from rig.persona.schema import Persona
from rig.recording.evidence import Setup, write_setup
from rig.recording.journal import RECORDING_HZ, write_recording
from rig.results.folder import CallIds
from rig.results.run import Call, Run
from rig.results.verdicts import Verdict
from rig.runner.run_writer import OnCall, RunWriter
from rig.runner.settings import llm_of, settings_of
from rig.scoring.scorer import score_call
from rig.system import progress
from rig.system.errors import RigError

# Channels that differ by less than this are one sound, saved twice.
SAME_DB = -25.0
# Codecs pad and trim a file by less than this.
MISSING_S = 0.25
NOT_ENGLISH_BELOW = 0.03


def recordings_in(source: Path) -> list[Path]:
    """The file itself, or a folder's audio files."""
    if source.is_file():
        return [source]
    found = (path for path in sorted(source.glob("*")) if path.suffix.lower() in SUFFIXES)
    return [path for path in found if not path.name.startswith(".")]


def score_recordings(
    source: Path,
    options: Options,
    persona: Persona | None,
    caller_channel: int,
    on_call: OnCall | None = None,
) -> Run:
    """In a folder, a file that cannot be used is an error of its own call only."""
    ids = CallIds()
    paths = {ids.next(path.stem): path for path in recordings_in(source)}
    if source.is_file():
        _sides(source, caller_channel)
    name = persona.name if persona else source.absolute().stem
    llm = llm_of(options)
    settings = settings_of(options, llm).model_copy(update={"source": str(source)})
    run = RunWriter(options.out, settings, [(id, name) for id in paths], on_call)
    for id, path in paths.items():
        progress.status(f"Reading {path.name}")
        try:
            caller, agent = _sides(path, caller_channel)
            language = persona.language if persona else _language(agent, settings.model)
            model = settings.model or default_model(language)
            load_whisper(model).require(language)
            written = persona.as_written() if persona else None
            setup = Setup(
                persona=written,
                persona_sha256=persona.sha256 if persona else None,
                model=model,
                imported=path.name,
                damage=_damage(path, to_ms(len(agent), RECORDING_HZ) / 1000),
                language=language,
            )
            run.call_folder(id).mkdir()
            write_setup(run.call_folder(id), setup)
            write_recording(run.call_folder(id), caller, agent)
            run.add(
                score_call(run.call_folder(id), settings, llm).model_copy(update={"persona": name})
            )
        except RigError as error:
            run.add(Call(id=id, persona=name, verdict=Verdict.ERROR, error=str(error)))
    return run.finish()


def _sides(path: Path, caller_channel: int) -> tuple[Samples, Samples]:
    checked_length_s(path)
    channels = read_channels(path, RECORDING_HZ)
    hint = "Export the call with the caller on one channel and the agent on the other."
    if len(channels) > 2:
        raise RigError(f"{path} has {len(channels)} channels", hint)
    levels_db = [level_db(channel) for channel in channels]
    if min(levels_db) < -90:
        raise RigError(f"{path} has a channel with nothing on it, so no turn can be timed", hint)
    likeness = abs(float(np.corrcoef(channels[0], channels[-1])[0, 1]))
    if 1 - likeness**2 < 10 ** (SAME_DB / 10):
        how = "is mono" if len(channels) == 1 else "has the same sound on both channels"
        raise RigError(
            f"{path} {how}, so it cannot be timed: with both voices mixed, nothing shows "
            "where the caller stops and the agent starts",
            hint,
        )
    return channels[caller_channel], channels[1 - caller_channel]


def _damage(path: Path, length_s: float) -> str | None:
    """What is left is still scored, but the rest could have held anything."""
    claimed_s = checked_length_s(path)
    # With no table of contents, an MP3's length is only estimated.
    if claimed_s - length_s < MISSING_S or path.suffix.lower() == ".mp3":
        return None
    message = f"{path.name} is cut short: it holds {length_s:.1f} s of {claimed_s:.1f} s"
    return str(RigError(message, "Copy or export it again."))


def _language(agent: Samples, model: str | None) -> str:
    """The language of the agent's first quarter minute of speech."""
    samples = resample(agent, RECORDING_HZ)
    speech = [cut(samples, span.start_ms, span.end_ms + 200) for span in find_speech(samples)]
    if not speech:
        return "en"
    clip = cut(np.concatenate(speech), 0, 15_000)
    chances = Encoded(load_whisper(model or default_model("en")), clip, "en", full=True).languages()
    likeliest = max(chances, key=chances.__getitem__, default="en")
    # Whisper takes poor or accented English for Welsh and others, but rarely rules English out.
    return likeliest if chances.get("en", 1) < NOT_ENGLISH_BELOW else "en"
