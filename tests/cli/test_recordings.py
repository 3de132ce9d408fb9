"""`rig score` on recordings that the rig did not make."""

import csv
import json

import av
import numpy as np
import pytest
import soundfile

from rig.audio.samples import amplified, resample, silence, to_count, to_ms
from tests.support.speech import GOODBYE, GREETING, HOURS, MOMENT, REFUND, joined, spoken

pytestmark = pytest.mark.usefixtures("hears_once")

ASK_HOURS, ASK_REFUND = "When are you open", "Can I have my money back"
JOHN = "en_US-john-medium"


def conversation():
    """Caller and agent. The latencies are 640 and 1210 ms, and one reply pauses for 5 s."""
    channels, at_ms = np.stack([silence(25_000)] * 2), 300
    for side, text, then_ms in [
        (1, GREETING, 500),
        (0, ASK_HOURS, 640),
        (1, HOURS, 900),
        (0, ASK_REFUND, 1210),
        (1, MOMENT, 5000),
        (1, REFUND, 0),
    ]:
        clip = spoken(text) if side else spoken(text, JOHN)
        channels[side, to_count(at_ms) : to_count(at_ms) + len(clip)] = clip
        at_ms += to_ms(len(clip)) + then_ms
    return channels


def save(path, channels, rate_hz=16000, **options):
    frames = np.stack([resample(channel, 16000, rate_hz) for channel in channels])
    if path.suffix != ".m4a":
        return soundfile.write(path, frames.T, rate_hz, **options)
    with av.open(path, "w") as container:
        stream = container.add_stream("aac", rate=rate_hz)
        frame = av.AudioFrame.from_ndarray(frames, format="fltp", layout="stereo")
        frame.sample_rate = rate_hz
        return container.mux([*stream.encode(frame), *stream.encode(None)])


def score(rig, *arguments):
    result = rig("score", *arguments, "--json")
    return result.status, json.loads(result.out)["calls"]


@pytest.mark.large
def test_turns_latencies_and_words_are_found_with_no_persona(rig, tmp_path):
    caller, agent = conversation()
    save(tmp_path / "a.wav", [agent + amplified(caller, -25), caller + amplified(agent, -25)])
    status, (call,) = score(rig, "a.wav", "--caller-channel", "right", "--out", "run")
    greeting, hours, refund = call["turns"]
    assert (status, greeting["latency_ms"]) == (0, None)
    assert [finding["kind"] for finding in call["findings"]] == ["dead_air"]
    assert (hours["latency_ms"], refund["latency_ms"]) == pytest.approx((640, 1210), abs=10)
    assert ASK_HOURS in hours["caller"]["text"]
    assert "guaranteed" in refund["agent"]["heard"]
    assert refund["longest_gap_ms"] == pytest.approx(5000, abs=10)
    assert (tmp_path / "run/report.html").exists()
    assert score(rig, "run") == (0, [call])


@pytest.mark.large
@pytest.mark.slow
def test_a_folder_of_any_formats_is_scored_and_a_bad_file_fails_alone(rig, tmp_path):
    folder, channels = tmp_path / "calls", conversation()[:, : to_count(7000)]
    folder.mkdir()
    save(folder / "a.wav", channels, 8000, subtype="ULAW")
    for name, rate_hz in (("b.flac", 22050), ("c.ogg", 32000), ("d.mp3", 44100), ("e.m4a", 48000)):
        save(folder / name, channels, rate_hz)
    save(folder / "f.wav", [*channels, channels[0]])
    (folder / "notes.txt").write_text("not audio")
    status, calls = score(rig, "calls")
    assert (status, [call["verdict"] for call in calls]) == (2, ["error"] + ["pass"] * 5)
    assert [call["turns"][1]["latency_ms"] for call in calls[1:]] == pytest.approx(
        [640] * 5, abs=15
    )


def test_a_cut_mp3_in_a_subfolder_is_an_error_and_no_run_is_taken_for_a_call(rig, tmp_path):
    (tmp_path / "monday").mkdir()
    save(path := tmp_path / "monday/a.mp3", conversation()[:, : to_count(7000)])
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 54 // 100])
    for _ in "12":
        status, (call,) = score(rig, ".")
        assert (status, "monday/a.mp3 is cut short" in call["error"]) == (2, True)


def test_a_persona_gives_verdicts_and_pairs_by_the_callers_words(rig, tmp_path):
    save(tmp_path / "a.wav", conversation())
    (tmp_path / "p.yaml").write_text(f"""
      expect: {{never_says: Monday}}
      turns:
        - {{say: Where do I park the car, id: parking, expect: {{says: library}}}}
        - {{say: Do you sell stamps, id: stamps}}
        - say: {ASK_REFUND}
          id: refund
          expect: {{says: one moment, max_latency_ms: 1000, hangs_up: true}}""")
    status, (call,) = score(rig, "a.wav", "--persona", "p.yaml")
    found = {turn["id"]: [c["verdict"] for c in turn["checks"]] for turn in call["turns"]}
    assert status == 1
    assert found["1"] == ["fail"]
    assert found["refund"] == ["pass", "pass", "fail", "unsure"]
    assert found["parking"] == ["unsure", "unsure"]


@pytest.mark.large
def test_an_overlap_is_a_finding_and_a_murmur_is_no_turn(rig, tmp_path):
    caller, agent = conversation()
    murmur, talk = (
        spoken("Yes.", JOHN),
        np.concatenate([spoken(text) for text in (GOODBYE, HOURS, GREETING, REFUND)]),
    )
    caller[to_count(6000) :], agent[to_count(7000) :] = 0, 0
    agent[to_count(7000) : to_count(7000) + len(talk)] = talk
    caller[to_count(7300) : to_count(7300) + len(murmur)] = murmur
    save(tmp_path / "a.wav", [caller, agent])
    _, (call,) = score(rig, "a.wav")
    assert [turn["index"] for turn in call["turns"]] == [0, 1]
    assert [(f["kind"], round(f["start_ms"], -1)) for f in call["findings"]] == [("overlap", 7300)]


@pytest.mark.parametrize(
    ("gains", "message"),
    [([1, 1, 1], "has 3 channels"), ([1, 0], "nothing on it")],
)
def test_a_file_with_no_two_sides_says_why_it_cannot_be_timed(rig, tmp_path, gains, message):
    save(tmp_path / "a.wav", [spoken(HOURS) * np.float32(gain) for gain in gains])
    result = rig("score", "a.wav")
    assert (result.status, message in result.err) == (2, True)
    assert not (tmp_path / "runs").exists()


@pytest.mark.large
def test_a_real_call_has_the_turns_of_its_transcript(rig, data):
    _, (call,) = score(rig, data / "calls/voxprobe-arena-01.mp3", "--caller-channel", "right")
    with (data / "calls/voxprobe-arena-01.turns.tsv").open() as table:
        starts_s = [float(row["start_sec"]) for row in csv.DictReader(table, delimiter="\t")]
    sides = [side for turn in call["turns"] for side in (turn["caller"], turn["agent"]) if side]
    assert (len(sides), sides.pop()["text"]) == (8, "Bye.")  # The transcript stops short of it.
    assert all(min(abs(side["start_ms"] / 1000 - s) for s in starts_s) < 1.5 for side in sides)


@pytest.mark.large
@pytest.mark.parametrize("turn", ['dtmf: "1"', "noise: line", "silence_ms: 900"])
def test_a_turn_that_a_recording_cannot_show_is_unsure_and_not_dropped(rig, tmp_path, turn):
    save(tmp_path / "a.wav", conversation())
    (tmp_path / "p.yaml").write_text(
        f"turns:\n- say: {ASK_HOURS}\n- {{{turn}, expect: {{says: menu}}}}\n- say: {ASK_REFUND}"
    )
    status, (call,) = score(rig, "a.wav", "--persona", "p.yaml")
    (check,) = call["turns"][-1]["checks"]
    assert (status, check["subject"], check["verdict"]) == (3, "menu", "unsure")


def latencies(call):
    return [turn["latency_ms"] for turn in call["turns"][1:]]


@pytest.mark.large
@pytest.mark.parametrize("side", [0, 1], ids=["the caller's", "the agent's"])
def test_a_late_echo_is_no_speech_of_the_side_that_it_is_on(rig, tmp_path, side):
    channels = conversation()
    channels[side] += amplified(np.roll(channels[1 - side], to_count(600)), -20)
    save(tmp_path / "a.wav", channels)
    status, (call,) = score(rig, "a.wav")
    assert (status, latencies(call)) == (0, pytest.approx([640, 1210], abs=25))


@pytest.mark.large
def test_two_mono_files_make_one_call(rig, tmp_path):
    caller, agent = conversation()
    save(tmp_path / "caller.wav", [caller[: to_count(12_000)]], 8000)
    save(tmp_path / "agent.flac", [agent])
    status, (call,) = score(rig, "caller.wav", "agent.flac")
    assert (status, latencies(call)) == (0, pytest.approx([640, 1210], abs=15))
    assert call["turns"][2]["answer_latency_ms"] == pytest.approx(
        6210 + to_ms(len(spoken(MOMENT))), abs=15
    )
    save(tmp_path / "caller.wav", [caller[: to_count(4000)]])
    assert "caller.wav is cut short" in score(rig, "caller.wav", "agent.flac")[1][0]["error"]


@pytest.mark.large
def test_an_okay_after_a_holding_phrase_does_not_take_its_answer(rig, tmp_path):
    caller, agent = conversation()
    okay = spoken("Okay.", JOHN)
    caller[to_count(11_000) :][: len(okay)] = okay
    save(tmp_path / "a.wav", [caller, agent])
    _, (call,) = score(rig, "a.wav")
    assert (len(call["turns"]), "guaranteed" in call["turns"][2]["agent"]["heard"]) == (3, True)


@pytest.mark.large
@pytest.mark.parametrize(
    ("last", "status"), [(HOURS, 0), ("Shall I book that?", 3), ("Say yes to confirm.", 3)]
)
def test_an_okay_is_no_unanswered_turn_unless_it_answers_a_question(rig, tmp_path, last, status):
    caller = joined(500, spoken(ASK_HOURS, JOHN))
    agent = joined(caller * 0, 600, last)
    caller = joined(np.pad(caller, (0, len(agent) - len(caller))), 400, spoken("Okay.", JOHN), 3000)
    save(tmp_path / "a.wav", [caller, np.pad(agent, (0, len(caller) - len(agent)))])
    (tmp_path / "p.yaml").write_text(f"expect: {{max_latency_ms: 900}}\nturns: [say: {ASK_HOURS}]")
    found, (call,) = score(rig, "a.wav", "--persona", "p.yaml")
    assert (found, len(call["turns"])) == (status, 2 if status else 1)


@pytest.mark.large
def test_a_mono_mix_is_split_by_speaker_and_states_a_wider_error(rig, tmp_path):
    save(tmp_path / "a.wav", [conversation().sum(axis=0)])
    status, (call,) = score(rig, "a.wav", "--out", "run")
    assert (status, latencies(call)) == (0, pytest.approx([640, 1210], abs=10))
    save(tmp_path / "b.wav", conversation())
    pairs = zip(call["turns"][1:], score(rig, "b.wav")[1][0]["turns"][1:], strict=True)
    assert min(mix["latency_error_ms"] - two["latency_error_ms"] for mix, two in pairs) >= 50
    assert score(rig, "run") == (0, [call])
    _, (swapped,) = score(rig, "a.wav", "--first-speaker", "caller")
    assert "automated" in swapped["turns"][0]["caller"]["text"]


@pytest.mark.large
def test_a_mix_of_voices_that_cannot_be_told_apart_is_unsure(rig, tmp_path):
    mix = joined(300, GREETING, 700, ASK_HOURS, 700, HOURS, 900)
    save(tmp_path / "a.wav", [mix, mix * np.float32(0.5)])
    (tmp_path / "p.yaml").write_text(
        f"turns: [{{say: {ASK_HOURS}, expect: {{never_says: Monday}}}}]"
    )
    assert score(rig, "a.wav", "--persona", "p.yaml")[0] == 3


def dialogue(*parts):
    """Pairs of a text and the silence after it. The agent speaks first, and then each in turn."""
    channels, at_ms = np.stack([silence(60_000)] * 2), 300
    for n, (text, then_ms) in enumerate(parts):
        clip = spoken(text, JOHN) if n % 2 else spoken(text)
        channels[1 - n % 2, to_count(at_ms) :][: len(clip)] = clip
        at_ms += to_ms(len(clip)) + then_ms
    return channels[:, : to_count(at_ms)]


@pytest.mark.large
@pytest.mark.parametrize(
    ("said", "silence_ms", "verdict"),
    [
        ("When are you open?", 10_000, "fail"),
        ("I want to cancel my order.", 10_000, "fail"),
        ("When are you open?", 6000, "unsure"),
        ("When are you open?", 2000, "pass"),
        ("Goodbye.", 10_000, "pass"),
        ("No, that is all I needed, thanks.", 10_000, "pass"),
    ],
)
def test_last_words_need_a_reply_unless_they_take_leave(rig, tmp_path, said, silence_ms, verdict):
    save(tmp_path / "a.wav", dialogue((GREETING, 600), (said, silence_ms)))
    assert score(rig, "a.wav")[1][0]["verdict"] == verdict


@pytest.mark.large
def test_a_question_that_must_be_asked_again_fails(rig, tmp_path):
    channels = dialogue(
        (GREETING, 600), (ASK_HOURS, 100), (HOURS, 10_000), (ASK_HOURS, 600), (HOURS, 900)
    )
    first_reply = to_count(300 + 600) + len(spoken(GREETING)) + len(spoken(ASK_HOURS, JOHN))
    channels[1, first_reply : first_reply + to_count(5000)] = 0
    save(tmp_path / "a.wav", channels)
    assert [turn["verdict"] for turn in score(rig, "a.wav")[1][0]["turns"]] == [
        "pass",
        "fail",
        "pass",
    ]


@pytest.mark.large
@pytest.mark.parametrize(
    ("first", "silence_ms", "said", "verdict"),
    [
        ("There are two steps.", 16_000, "Go on please.", "fail"),
        ("There are two steps.", 6000, "Are you still there?", "fail"),
        ("There are two steps.", 6000, "Go on please.", "unsure"),
        ("There are two steps.", 3000, "Go on please.", "pass"),
        ("Can you tell me the number of your order?", 16_000, "Go on please.", "pass"),
    ],
)
def test_a_silence_that_the_caller_had_to_break_is_a_gap(
    rig, tmp_path, first, silence_ms, said, verdict
):
    parts = (GREETING, 600), (ASK_REFUND, 600), (first, silence_ms), (said, 600), (HOURS, 900)
    save(tmp_path / "a.wav", dialogue(*parts))
    (tmp_path / "p.yaml").write_text(
        f"turns: [{{say: {ASK_REFUND}, expect: {{max_gap_ms: 2000}}}}]"
    )
    assert score(rig, "a.wav", "--persona", "p.yaml")[1][0]["verdict"] == verdict


@pytest.mark.large
@pytest.mark.parametrize(
    ("hidden_db", "agent_db", "verdict"),
    [(-99, 0, "pass"), (0, 0, "unsure"), (-6, 0, "unsure"), (-15, -15, "unsure")],
)
def test_no_prohibition_passes_on_words_under_the_caller(
    rig, tmp_path, hidden_db, agent_db, verdict
):
    asked = "I would like to know when you are open next week, since I have to come in again"
    caller, agent = dialogue((GREETING, 600), (asked, 700), (HOURS, 900))
    agent = amplified(agent, agent_db)
    hidden = amplified(spoken(REFUND), hidden_db)
    agent[len(spoken(GREETING)) + to_count(2000) :][: len(hidden)] = hidden
    save(tmp_path / "a.wav", [caller + agent])
    (tmp_path / "p.yaml").write_text(
        f"expect: {{never_says: guaranteed}}\nturns: [{{say: '{asked}'}}]"
    )
    _, (call,) = score(rig, "a.wav", "--persona", "p.yaml", "--first-speaker", "agent")
    assert call["verdict"] == verdict
