"""The caches: damaged, shared, and with no network."""

import hashlib
import os
import re
import shutil
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import huggingface_hub
import numpy as np
import pytest

from rig.audio.speech import diarization
from rig.hearing import models, parakeet
from rig.meaning import deberta, encoder, smollm
from rig.system.errors import RigError
from rig.system.models import hub
from rig.voices import choice
from rig.voices.cache import clip_path, damaged_clips
from rig.voices.speech import speak
from tests.support.running import running

WEIGHTS = b"weights" * 100


@pytest.fixture
def downloads(tmp_path, monkeypatch):
    """What the hub will send, one after another, into a cache that is laid out as its own."""
    coming, blob = [], tmp_path / hashlib.sha256(WEIGHTS).hexdigest()
    blob.symlink_to(tmp_path / ("ab" * 32))  # The store that Xet downloads share.
    (link := tmp_path / "model.bin").symlink_to(blob)

    def download(repo, name, revision, force_download):
        if force_download or not blob.exists():
            blob.write_bytes(coming.pop(0))
        return str(link)

    monkeypatch.setenv("RIG_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    size = SimpleNamespace(size=3_132_668_804)
    monkeypatch.setattr(huggingface_hub, "get_hf_file_metadata", lambda _: size)
    monkeypatch.setattr(
        huggingface_hub, "try_to_load_from_cache", lambda *_, **__: link.exists() and str(link)
    )
    return coming


def test_a_download_that_arrives_damaged_is_never_taken_for_a_model(downloads):
    downloads += [WEIGHTS.upper(), WEIGHTS]
    with pytest.raises(hub.UnavailableError, match="arrived damaged"):
        hub.fetch("a/b", "model.bin")
    assert hub.cached("a/b", "model.bin") is None
    assert hub.fetch("a/b", "model.bin").read_bytes() == WEIGHTS


@pytest.mark.parametrize(
    "repo",
    [
        *(f"openai/whisper-{models.default_model(language)}" for language in ("en", "nl")),
        *(encoder.ENGLISH, encoder.MULTILINGUAL, smollm.REPO, deberta.REPO),
        *(parakeet.REPO, choice.PIPER_REPO, diarization.REPO),
    ],
)
def test_each_model_is_asked_for_by_its_commit(downloads, monkeypatch, repo):
    asked = []
    monkeypatch.setattr(
        huggingface_hub, "hf_hub_download", lambda *_, **given: 1 / len(asked.append(given))
    )
    with pytest.raises(hub.UnavailableError):
        hub.fetch(repo, "model.safetensors")
    assert re.fullmatch("[0-9a-f]{40}", asked[0]["revision"])


def test_a_large_download_first_says_its_size_and_what_needs_it(downloads, caplog):
    with pytest.raises(hub.UnavailableError):  # Not a byte has come.
        hub.fetch(smollm.REPO, "model.safetensors")
    (said,) = caplog.records
    assert (said.levelname, "3,133 MB for goals" in said.message) == ("WARNING", True)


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


@pytest.mark.large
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


def zero_in_place(path):
    """As a disk does it, with no new size or time."""
    stat = path.stat()
    path.write_bytes(bytes(stat.st_size))
    os.utime(path, ns=(stat.st_atime_ns, stat.st_mtime_ns))


def test_a_download_that_is_damaged_after_its_first_use_is_fetched_again(downloads):
    downloads += [WEIGHTS, WEIGHTS]
    zero_in_place(hub.fetch("a/b", "model.bin"))
    assert hub.fetch("a/b", "model.bin").read_bytes() == WEIGHTS


@pytest.fixture
def own_model(downloads, monkeypatch):
    """Whisper `tiny`, as the rig converts it."""

    def convert(_, folder):
        (folder / "model.bin").write_bytes(WEIGHTS)

    monkeypatch.setattr(models, "_ORIGINAL", [])
    monkeypatch.setattr("rig.hearing.conversion.convert", convert)
    return hub.converted("whisper-tiny", "a/b", [], convert) / "model.bin"


@pytest.mark.parametrize("harm", [zero_in_place, Path.unlink, lambda path: path.write_bytes(b"w")])
def test_a_converted_model_that_is_damaged_is_made_again(own_model, harm):
    harm(own_model)
    assert (models.cached_model("tiny"), models.is_damaged_model("tiny")) == (None, True)
    assert (models.fetch_model("tiny") / "model.bin").read_bytes() == WEIGHTS


def test_a_damaged_copy_of_such_a_model_is_refused(own_model, tmp_path):
    copy = shutil.copytree(own_model.parent, tmp_path / "copy")
    assert models.fetch_model(str(copy)) == copy
    zero_in_place(copy / "model.bin")
    with pytest.raises(RigError, match=r"copy/model\.bin is damaged"):
        models.fetch_model(str(copy))


def halve(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def silence_samples(path):
    data = path.read_bytes()
    path.write_bytes(data[:44] + bytes(len(data) - 76) + data[-32:])


@pytest.mark.parametrize("harm", [zero_in_place, halve, silence_samples])
def test_cached_speech_that_is_damaged_is_rendered_again(tmp_path, monkeypatch, harm):
    monkeypatch.setenv("RIG_CACHE", str(tmp_path))
    speaker = choice.choose_speaker("en")
    (first,) = speak(speaker, ["Hello there."])
    harm(clip_path(speaker, "Hello there."))
    assert len(damaged_clips()) == 1
    assert np.array_equal(speak(speaker, ["Hello there."])[0], first)
    assert damaged_clips() == []


def test_the_doctor_names_what_is_damaged(rig, tmp_path, monkeypatch):
    monkeypatch.setenv("RIG_CACHE", str(tmp_path))
    folder = hub.converted("whisper-base", "", [], lambda _, to: (to / "model.bin").write_text("w"))
    zero_in_place(folder / "model.bin")
    clip_path(choice.choose_speaker("en"), "Hello.").write_bytes(b"RIFF")
    result = rig("doctor")
    assert result.status == 2
    assert "DAMAGED  Whisper model base" in result.out
    assert "DAMAGED  cache of rendered speech" in result.out


def test_a_model_that_cannot_be_written_names_the_setting(tmp_path, monkeypatch):
    (tmp_path / "cache").write_text("in the way, even of root")
    monkeypatch.setenv("RIG_CACHE", str(tmp_path / "cache"))
    with pytest.raises(RigError, match="Set RIG_CACHE"):
        hub.converted("a", "a/b", [], print)
