import json

import numpy as np
import soundfile

from rig.runner.production.folders import recordings_in

NOISE = np.random.default_rng(0).normal(0, 0.1, (8000, 2))


def put(folder, files):
    for name, data in files.items():
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(data, str):
            soundfile.write(path, NOISE, 8000, format=data)
        else:
            path.write_bytes(data)


def test_all_that_may_be_audio_is_found_and_nothing_else(tmp_path):
    calls = {
        "a.aiff": "AIFF",
        "monday/early/a": "WAV",
        "misnamed.txt": "FLAC",
        "calls/b/call.flac": "FLAC",
        "out/left here.wav": "WAV",
        "denied.mka": b"<Error>AccessDenied</Error>",
        "empty.mp3": b"",
        "headless.g711": bytes(range(256)),
    }
    others = {
        "NOTES": "privé\r\n".encode("cp1252"),
        "notes.txt": "privé".encode("utf-16"),
        "export.ndjson": b"{}",
        "monday/shot.PNG": b"\x89PNG\r\n\x1a\n\0\0",
        "._a.aiff": b"\0",
        "out/calls/a-1/setup.json": b"{}",
        "out/calls/a-1/call.flac": "FLAC",
        "out/report-audio/a-1.mp3": "MP3",
    }
    put(top := tmp_path / "top", calls | others)
    put(tmp_path, {"elsewhere/c.wav": "WAV"})
    for name, target in (("linked", "../elsewhere"), ("loop", "."), ("lost", "nowhere")):
        (top / name).symlink_to(target)
    found = {path.relative_to(top).as_posix() for path in recordings_in(top)}
    assert found == {*calls, "linked/c.wav", "lost"}


def test_each_file_that_cannot_be_read_is_an_error_that_names_it(rig, tmp_path):
    put(tmp_path, {"in/monday/a.mka": b"", "in/tuesday/a": bytes(range(256))})
    result = rig("score", "in", "--json")
    errors = {call["id"]: call["error"].split()[0] for call in json.loads(result.out)["calls"]}
    assert result.status == 2
    assert errors == {"monday-a-1": "in/monday/a.mka", "tuesday-a-1": "in/tuesday/a"}
