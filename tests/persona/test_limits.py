"""What is past a limit, or could never be spoken, is refused at once and by name."""

import resource
import struct
import subprocess
import sys

import av
import numpy as np
import pytest
import soundfile

from rig import load_persona
from rig.audio.files import checked_length_s
from rig.system.errors import RigError


def test_turns_that_outlast_a_call_are_refused_where_they_pass_its_limit(persona):
    assert persona("turns:\n" + "- silence_ms: 600000\n" * 11)
    with pytest.raises(
        RigError, match=r"yaml:13: turn 12 takes the call past its limit of 2 hours"
    ):
        persona("turns:\n" + "- silence_ms: 600000\n" * 18)


@pytest.mark.parametrize("turn", ["say: a [pause 600000] b", f"say: {'word ' * 999}"])
def test_pauses_and_long_lines_count_towards_it(persona, turn):
    assert persona(f"turns:\n- {turn}")
    with pytest.raises(RigError, match="limit of 2 hours"):
        persona("turns:\n" + f"- {turn}\n" * 40)


@pytest.mark.parametrize("ms", [600_001, 6_000_000])
def test_a_pause_past_the_limit_names_it(persona, ms):
    with pytest.raises(RigError, match="pause over the limit of 600000 ms"):
        persona(f"turns:\n- say: a [pause {ms}] b")


def long_wav(path, minutes):
    """Its samples are a hole in the file, and take no room."""
    size = minutes * 60 * 48_000 * 4
    form = struct.pack("<4sIHHIIHH", b"fmt ", 16, 1, 2, 48_000, 48_000 * 4, 4, 16)
    with path.open("wb") as file:
        file.write(b"RIFF" + struct.pack("<I", size + 36) + b"WAVE" + form)
        file.write(b"data" + struct.pack("<I", size))
        file.truncate(size + 44)


def under_2_gb(*arguments):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (2 * 10**9, 2 * 10**9))

    command = [sys.executable, "-m", "rig", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, preexec_fn=cap)


@pytest.mark.large
def test_a_recording_past_the_limit_is_refused_from_its_header(tmp_path, persona):
    long_wav(tmp_path / "long.wav", 121)
    result = under_2_gb("score", tmp_path / "long.wav", "--out", tmp_path / "run")
    assert result.returncode == 2
    assert "long.wav lasts 121.0 minutes, over the limit of 120" in result.stderr
    with pytest.raises(RigError, match="over the limit of 120"):
        persona("turns: [play: long.wav]")


@pytest.mark.parametrize("suffix", ["wav", "flac", "ogg", "mp3", "m4a", "aac", "webm"])
def test_the_length_of_every_format_is_known_without_decoding(tmp_path, suffix):
    path, noise = tmp_path / f"a.{suffix}", np.random.default_rng(0).normal(0, 0.1, (2, 144_000))
    if suffix in ("m4a", "aac", "webm"):
        with av.open(path, "w") as container:
            stream = container.add_stream("libopus" if suffix == "webm" else "aac", rate=48_000)
            frame = av.AudioFrame.from_ndarray(noise.astype("f"), format="fltp", layout="stereo")
            frame.sample_rate = 48_000
            container.mux([*stream.encode(frame), *stream.encode(None)])
    else:
        soundfile.write(path, noise.T, 48_000)
    assert checked_length_s(path) == pytest.approx(3, abs=0.1)


@pytest.mark.large
@pytest.mark.slow
def test_a_long_line_with_no_punctuation_is_spoken_in_little_memory(tmp_path, monkeypatch):
    monkeypatch.setenv("RIG_CACHE", str(tmp_path / "cache"))
    (tmp_path / "a.yaml").write_text(f"turns: [say: {'we are open on monday and ' * 50}friday]")
    result = under_2_gb("render", tmp_path / "a.yaml", "--out", tmp_path)
    assert result.returncode == 0, result.stderr
    assert 50 < soundfile.info(tmp_path / "a/01.wav").duration < 100


@pytest.mark.parametrize(
    "word", ["privé", "voilà", "it\u2019s", "Straße", "да", "保証", "łódź", "€5"]
)
@pytest.mark.parametrize("stray", [b"\xff", b"\x92"])
def test_a_stray_byte_never_turns_a_phrase_into_one_that_cannot_fail(tmp_path, word, stray):
    path = tmp_path / "a.yaml"
    path.write_bytes(f"turns:\n- say: Hello\n  expect: {{never_says: {word}}}\n# ".encode() + stray)
    with pytest.raises(RigError, match=r'a\.yaml:3: "never_says" in turn 1 has .*cannot be spoken'):
        load_persona(path)


@pytest.mark.parametrize(
    "turn",
    [
        "{say: privÃ©}",
        "{say: a, expect: {never_matches: privÃ©}}",
        "{say: a, expect: {tools: {rÃ©server: 0}}}",
        "{say: a, expect: {never_says: priv\ufffd}}",
        "{say: a, expect: {never_says: gu\u0430ranteed}}",
    ],
)
def test_a_file_that_was_saved_garbled_is_refused_too(persona, turn):
    with pytest.raises(RigError, match="cannot be spoken"):
        persona(f"turns: [{turn}]")


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize(
    "text",
    ["privé", "SÃO PAULO", "AMANHÃ", "so „groß“ ist", "«CAFÉ»", "a “café…” b", "Åsa", "Ärzte"],
)
def test_real_accents_load_in_either_encoding(tmp_path, text, encoding):
    (tmp_path / "a.yaml").write_text(f'turns: [say: "{text}"]', encoding=encoding)
    assert load_persona(tmp_path / "a.yaml").turns[0].say == text
