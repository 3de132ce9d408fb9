"""Each model that the rig downloads, at the commit that was measured, and what needs it."""

from typing import NamedTuple


class Pin(NamedTuple):
    revision: str | None
    needed_for: str


_TRANSCRIPTS, _MEANING = "transcripts", "goals, criteria and other checks on meaning"
_WHISPERS = {
    "tiny": "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
    "tiny.en": "87c7102498dcde7456f24cfd30239ca606ed9063",
    "base": "e37978b90ca9030d5170a5c07aadb050351a65bb",
    "base.en": "911407f4214e0e1d82085af863093ec0b66f9cd6",
    "small.en": "e8727524f962ee844a7319d92be39ac1bd25655a",
    "medium": "abdf7c39ab9d0397620ccaea8974cc764cd0953e",
    "medium.en": "2e98eb6279edf5095af0c8dedb36bdec0acd172b",
    "large-v3-turbo": "41f01f3fe87f28c78e2fbf8b568835947dd65ed9",
}
PINS = {
    **{f"openai/whisper-{name}": Pin(commit, _TRANSCRIPTS) for name, commit in _WHISPERS.items()},
    "openai/whisper-small": Pin(
        "973afd24965f72e36ca33b3055d56a652f456b4d",
        "languages other than English, and a reply's language in doubt",
    ),
    "nvidia/parakeet-tdt-0.6b-v3": Pin(
        "541d1f99c6b0c3cd0b11a95167540bb8edefd82b", "checks on words and numbers"
    ),
    "onnx-community/pyannote-segmentation-3.0": Pin(
        "733a93b6473d019a773298e08cefa686894b1854", "recordings in mono"
    ),
    "rhasspy/piper-voices": Pin("787e2bde51f316fdd6727dbe37b765f37c766413", "a voice"),
    "onnx-community/Kokoro-82M-v1.0-ONNX": Pin(
        "1939ad2a8e416c0acfeecc08a694d14ef25f2231", "Kokoro's voices"
    ),
    "intfloat/e5-small-v2": Pin(
        "ffb93f3bd4047442299a41ebb6fa998a38507c52",
        "telling what a sentence does",
    ),
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": Pin(
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42", "telling what a sentence does, outside English"
    ),
    "cross-encoder/ms-marco-MiniLM-L12-v2": Pin(
        "7b0235231ca2674cb8ca8f022859a6eba2b1c968", "telling which fact a question asks for"
    ),
    "HuggingFaceTB/SmolLM3-3B": Pin("fcdab600285a1a9288ed2b08a38e2499bb9cca79", _MEANING),
    "MoritzLaurer/deberta-v3-large-zeroshot-v2.0": Pin(
        "cf44676c28ba7312e5c5f8f8d2c22b3e0c9cdae2", _MEANING
    ),
}


def pin_of(repo: str) -> Pin:
    """Any other is one that the user named with --model, and is taken at its latest commit."""
    return PINS.get(repo, Pin(None, _TRANSCRIPTS))
