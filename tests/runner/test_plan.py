import pytest

from rig.options import Options
from rig.recording.folder import CallIds
from rig.results import Settings
from rig.runner.plan import is_cell_of, matrix, plan_calls, settings_of, waves
from rig.runner.run_writer import RunWriter
from rig.stats.comparison import compare
from rig.system.errors import RigError
from tests.support.runs import made_call

JOHN, LINDA = "en_US-john-medium", "en_US-ljspeech-medium"
TEXT = "voice: {speed: 1.2}\nline: street\nturns: [say: Hello]"


def sizes(personas, **settings):
    return [len(wave) for wave in waves(plan_calls(personas, Settings(**settings), CallIds()))]


def test_a_matrix_has_a_persona_for_each_voice_and_line(persona):
    plain = persona(TEXT)
    cells = matrix([plain], Settings(voices=[JOHN, LINDA], lines=["clean", "phone"]))
    assert [(one.voice.name, one.voice.speed, one.line.codec) for one in cells] == [
        (voice, 1.2, codec) for voice in (JOHN, LINDA) for codec in (None, "pcmu")
    ]
    assert cells[1].name == cells[1].as_written()["name"] == f"test [{JOHN}, phone]"
    assert all(is_cell_of(one.name, plain) and one.sha256 == plain.sha256 for one in cells)


def test_a_single_voice_keeps_the_personas_name_and_line(persona):
    (cell,) = matrix([persona(TEXT)], Settings(voices=[LINDA]))
    assert (cell.name, cell.voice.name, cell.line.preset) == ("test", LINDA, "street")


def test_a_voice_of_another_language_and_an_unknown_line_are_refused(persona):
    with pytest.raises(RigError, match="does not speak nl"):
        matrix([persona("language: nl\n" + TEXT)], Settings(voices=[JOHN]))
    with pytest.raises(RigError, match='Did you mean "phone"'):
        settings_of(Options(line=["clean", "fone"]), None)


def test_a_ramp_fills_each_wave(persona):
    assert sizes([persona(TEXT)], repeat=5, parallel=2) == [2, 2, 1]
    assert sizes([persona(TEXT)], repeat=3, ramp=[1, 2, 8]) == [1, 1, 1, 2, 2, 8]


def test_the_light_steps_of_a_ramp_do_not_hide_a_heavy_one(tmp_path):
    calls = [made_call(n, [300], load=1) for n in range(40)]
    calls += [made_call(n, [2000], load=8) for n in range(40, 48)]
    settings = Settings(ramp=[1, 8], budget={"p50_ms": 500})
    run = RunWriter(tmp_path, settings, [(call.id, "a") for call in calls], None)
    for call in calls:
        run.add(call)
    result = run.finish()
    assert [check.verdict for check in result.checks] == ["pass", "fail"]
    assert compare(result, result).flips == []
    assert [(s.load, s.latency.p50.ms) for s in result.latency.by_load] == [(1, 300), (8, 2000)]


def test_a_list_of_voices_gives_a_persona_for_each(persona):
    listed = persona(f"voice: [{JOHN}, {{name: af_heart, speed: 0.9}}]\nturns: [say: Hello]")
    cells = matrix([listed], Settings())
    assert [(one.name, one.voice.name) for one in cells] == [
        (f"test [{JOHN}]", JOHN),
        ("test [af_heart at 0.9x]", "af_heart"),
    ]
    assert [one.voice.name for one in matrix([listed], Settings(voices=[LINDA]))] == [LINDA]
    with pytest.raises(RigError, match="does not speak en"):
        matrix([persona(f"voice: [{JOHN}, jf_alpha]\nturns: [say: Hello]")], Settings())
