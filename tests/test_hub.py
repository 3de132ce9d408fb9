"""The caches: damaged, shared, and with no network."""

import hashlib
import os
import socket
from concurrent.futures import ThreadPoolExecutor

import huggingface_hub
import pytest

from rig import hub
from rig.voices import choice
from tests.support.running import running

WEIGHTS = b"weights" * 100


@pytest.fixture
def downloads(tmp_path, monkeypatch):
    """What the hub will send, one after another, into a cache that is laid out as its own."""
    coming, blob = [], tmp_path / hashlib.sha256(WEIGHTS).hexdigest()
    blob.symlink_to(tmp_path / ("ab" * 32))  # The store that Xet downloads share.
    (link := tmp_path / "model.bin").symlink_to(blob)

    def download(repo, name, force_download):
        if force_download or not blob.exists():
            blob.write_bytes(coming.pop(0))
        return str(link)

    monkeypatch.setenv("RIG_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    monkeypatch.setattr(
        huggingface_hub, "try_to_load_from_cache", lambda *_: link.exists() and str(link)
    )
    return coming


def test_a_download_that_arrives_damaged_is_never_taken_for_a_model(downloads):
    downloads += [WEIGHTS.upper(), WEIGHTS]
    with pytest.raises(hub.UnavailableError, match="arrived damaged"):
        hub.fetch("a/b", "model.bin")
    assert hub.cached("a/b", "model.bin") is None
    assert hub.fetch("a/b", "model.bin").read_bytes() == WEIGHTS


def test_a_model_that_was_cut_short_in_the_cache_is_downloaded_again(downloads):
    downloads += [WEIGHTS, WEIGHTS]
    hub.fetch("a/b", "model.bin").write_bytes(WEIGHTS[:99])
    assert hub.fetch("a/b", "model.bin").read_bytes() == WEIGHTS


def test_a_conversion_appears_whole_and_is_made_once(downloads):
    made = []

    def convert(_, folder):
        made.append((folder / "part").write_text("x"))
        if len(made) == 1:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        hub.converted("model", "a/b", [], convert)
    with ThreadPoolExecutor(4) as threads:
        (folder,) = set(threads.map(lambda _: hub.converted("model", "a/b", [], convert), range(4)))
    assert (len(made), (folder / "part").read_text()) == (2, "x")


def test_the_hub_is_asked_once_for_a_default_voice_that_it_does_not_give(downloads, monkeypatch):
    asked = []
    monkeypatch.setattr(
        huggingface_hub, "hf_hub_download", lambda *a, **_: 1 / len(asked.append(a))
    )
    for _ in range(2):
        choice._can_be_had.cache_clear()
        assert choice.choose_speaker("it").engine == "pyttsx3"
    choice._can_be_had.cache_clear()
    assert len(asked) == 1


def test_two_commands_fill_one_cache_at_once_and_never_ask_the_hub(tmp_path):
    choice.choose_speaker("en")
    with socket.create_server(("127.0.0.1", 0)) as silent_hub:
        address = f"http://127.0.0.1:{silent_hub.getsockname()[1]}"
        env = os.environ | {"RIG_CACHE": str(tmp_path / "cache"), "HF_ENDPOINT": address}
        with (
            running("render", "medicine-question", "--out", tmp_path / "a", env=env) as one,
            running("render", "medicine-question", "--out", tmp_path / "b", env=env) as other,
        ):
            assert (one.wait(), other.wait()) == (0, 0)
        silent_hub.setblocking(False)
        with pytest.raises(BlockingIOError):
            silent_hub.accept()
    names = [[p.name for p in sorted(tmp_path.glob(f"{own}/*/*.wav"))] for own in "ab"]
    assert names[0] == names[1] != []
