import pytest

from rig.hearing import models, whisper
from rig.system.errors import RigError
from rig.system.models import hub


def test_the_default_model_goes_by_language():
    assert [models.default_model(tag) for tag in ("en-GB", "nl-BE")] == ["base", "small"]


def test_a_model_that_the_rig_has_not_pinned_is_faster_whispers_own_copy(tmp_path, monkeypatch):
    def fetch(repo, name):
        assert repo == "Systran/faster-whisper-large-v3"
        if name in ("vocabulary.json", "preprocessor_config.json"):
            raise hub.UnavailableError("not in this model")
        (tmp_path / name).touch()
        return tmp_path / name

    monkeypatch.setenv("RIG_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(hub, "fetch", fetch)
    monkeypatch.setattr(hub, "cached", lambda _, name: next(tmp_path.glob(name), None))
    assert models.cached_model("large-v3") is None
    assert models.fetch_model("large-v3") == tmp_path


def test_a_folder_that_is_no_model_is_named(tmp_path):
    with pytest.raises(RigError, match=r"holds no model\.bin"):
        whisper.load_whisper(str(tmp_path))
    (tmp_path / "model.bin").write_text("junk")
    with pytest.raises(RigError, match="cannot load"):
        whisper.load_whisper(str(tmp_path))


def test_a_gpu_that_cannot_be_used_leaves_the_cpu_to_hear(monkeypatch):
    load, tried = models._load, []

    def no_cuda(folder, device, *more):
        tried.append(device)
        if device == "cuda":
            raise RuntimeError("Library libcublas.so.12 is not found")
        return load(folder, device, *more)

    monkeypatch.setattr("ctranslate2.get_cuda_device_count", lambda: 1)
    monkeypatch.setattr(models, "_load", no_cuda)
    monkeypatch.setattr(models, "_loaded", models._loaded.__wrapped__)
    monkeypatch.setattr(models, "_CHOSEN", models._Choices())
    assert whisper.Whisper("base").model.model.device == "cpu"
    assert tried == ["cuda", "cpu"]

    models.use_device("cuda")
    with pytest.raises(RigError, match="the GPU cannot be used: Library libcublas"):
        whisper.load_whisper("base")
    models.use_device("cpu")
    whisper.load_whisper("base")
    assert tried[2:] == ["cuda", "cpu"]
