"""The personas and audio fixtures that come with the rig."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
# A wheel carries them inside the package; a checkout has them at its top.
_ROOT = _PACKAGE / "_shipped" if (_PACKAGE / "_shipped").is_dir() else _PACKAGE.parent


def personas() -> dict[str, Path]:
    return {path.stem: path for path in sorted((_ROOT / "personas").glob("*.yaml"))}


def suites() -> dict[str, Path]:
    """Folders of personas."""
    return {path.name: path for path in sorted((_ROOT / "personas").iterdir()) if path.is_dir()}


def fixtures() -> dict[str, Path]:
    return {path.stem: path for path in sorted((_ROOT / "audio_fixtures").glob("*.wav"))}
