"""Why a reply leaves something unsure, and the one step that would settle it."""

from rig.audio.samples import cut, level_db
from rig.hearing.match import Match
from rig.hearing.replies import is_narrow
from rig.hearing.transcript import Transcript

# Whisper starts to lose words in noise this close to the voice.
NOISY_DB = 15
# `small` has given its opinion by then.
_NEXT_MODEL = dict.fromkeys(("tiny", "base", "small"), "large-v3-turbo")


def why_unsure(match: Match, transcript: Transcript) -> str:
    if match.doubt:
        return match.doubt
    larger = _NEXT_MODEL.get(transcript.whisper.name.removesuffix(".en"))
    step = f"score again with --model {larger}" if larger else "listen to it"
    clear_db = _above_the_noise_db(transcript)
    if clear_db < NOISY_DB:
        return f"the voice is only {max(0, clear_db):.0f} dB above the noise; {step}"
    if transcript.speech and is_narrow(transcript.samples, transcript.speech):
        return f"a telephone line blurs such sounds; {step}"
    if transcript.is_doubtful or not match.span:
        return f"Whisper {transcript.whisper.name} cannot follow this voice; {step}"
    return f"the two sound alike; {step}"


def _above_the_noise_db(transcript: Transcript) -> float:
    """By the quieter of the moments before the reply and after it."""
    if not transcript.speech:
        return NOISY_DB
    samples, first, last = transcript.samples, transcript.speech[0], transcript.speech[-1]
    beside = (first.start_ms - 400, first.start_ms - 100), (last.end_ms + 100, last.end_ms + 400)
    noise_db = min(level_db(cut(samples, *one)) for one in beside)
    return level_db(cut(samples, first.start_ms, first.end_ms)) - noise_db
