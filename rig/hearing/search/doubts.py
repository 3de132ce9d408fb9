"""Why a reply leaves something unsure, and the one step that would settle it."""

from rig.hearing.match import Match
from rig.hearing.parakeet import knows
from rig.hearing.pieces import clearance_db
from rig.hearing.thresholds import THRESHOLDS
from rig.hearing.transcript import Transcript


def why_unsure(match: Match, transcript: Transcript) -> str:
    if match.doubt:
        return match.doubt
    if transcript.is_typed:
        return "read it"
    step = "listen to it"
    if not transcript.utterance and knows(transcript.language):
        step = "score again without --whisper-only"
    elif transcript.whisper.name.removesuffix(".en") in ("tiny", "base", "small"):
        step += ", or score again with --model large-v3-turbo"
    clear_db = clearance_db(transcript.speech, transcript.samples) if transcript.speech else None
    if clear_db is not None and clear_db < THRESHOLDS.noisy_db:
        return f"the voice is only {max(0, clear_db):.0f} dB above the noise; {step}"
    if transcript.is_unclear or not match.span:
        return f"this voice is hard to follow; {step}"
    return f"the two sound alike; {step}"
