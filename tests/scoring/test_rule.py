"""All that is asked ends in one check, and less evidence never makes a pass of it."""

import itertools
import shutil

import numpy as np
import pytest
import soundfile
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from rig import open_run
from rig.audio.samples import RATE_HZ, to_count
from rig.options import Options
from rig.results import Settings
from rig.runner.driven_call import DrivenCall
from rig.runner.production.channels import Layout
from rig.runner.production.scoring import score_recordings
from rig.runner.run_writer import RunWriter
from rig.runner.stored_runs import score_run
from rig.scoring.scorer import score_or_error
from rig.transports.lookup import parse_address
from tests.support.asking import answered, askings
from tests.support.speech import GREETING, HOURS, REFUND, joined
from tests.support.virtual import VirtualAgent, record, says

pytestmark = pytest.mark.usefixtures("hears_once")

TOLD = {"tools": [{"name": name} for name in ("charge", "delete", "sms", "sms")], "debug": 1}
REPLIES = {
    "right": lambda: says(HOURS, tells={"tools": [], "intent": "hours"}),
    "wrong": lambda: says(HOURS, 300, REFUND, after_ms=900, tells=TOLD),
    "silent": lambda: says(tells=TOLD),
    "hangs up": lambda: says(HOURS, hangs_up_after_ms=100),
    "dies": lambda: says(HOURS, dies_after_ms=500),
}
replies = st.lists(st.sampled_from(["wrong", "wrong", *REPLIES]), min_size=3, max_size=3)
shares = st.integers(1, 19).map(lambda twentieths: twentieths / 20)
numbers = itertools.count()


def examples(count):
    return settings(
        max_examples=count, suppress_health_check=list(HealthCheck), phases=[Phase.generate]
    )


def agent_of(names, greets):
    greeting = says(GREETING, after_ms=100) if greets else None
    return VirtualAgent(*(REPLIES[name]() for name in names), greeting=greeting, codec="pcmu")


def assert_each_ends_in_one_check(asking, call):
    found = [one for one, _ in answered(call)]
    assert [(one, found.count(one)) for one in asking.asked if found.count(one) != 1] == []


def assert_no_new_pass(whole, damaged):
    was_no_pass = [one for one, verdict in answered(whole) if verdict != "pass"]
    assert [one for one, now in answered(damaged) if now == "pass" and one in was_no_pass] == []
    assert damaged.verdict != "pass" or whole.verdict == "pass"


def cut_short(path, share):
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * share)])


def scored(folder):
    return score_or_error(folder, "test", Settings(), None)


def crashes(folder, share):
    """Copies of a call as a crash, a full disk or a careless copy leaves it."""
    for name in sorted(path.name for path in folder.iterdir()):
        for harm in (cut_short, lambda path, _: path.unlink()):
            copy = shutil.copytree(folder, folder.with_name(f"harmed-{next(numbers)}"))
            harm(copy / name, share)
            yield copy


@pytest.mark.large
@examples(20)
@given(askings(), replies, st.booleans(), shares)
@pytest.mark.slow
def test_a_live_call(persona, tmp_path, asking, names, greets, share):
    folder = tmp_path / f"calls/test-{next(numbers)}"
    record(folder, persona(repr(asking)), agent_of(names, greets), model="base")
    harmed = list(crashes(folder, share))  # While its packets are still in their journal.
    whole = scored(folder)
    assert_each_ends_in_one_check(asking, whole)
    for copy in (*harmed, *crashes(folder, share)):
        damaged = scored(copy)
        assert_no_new_pass(whole, damaged)
        if damaged.ended:
            assert_each_ends_in_one_check(asking, damaged)


@examples(4)
@given(askings(), shares)
def test_a_stored_call_that_lost_a_part_from_its_middle(persona, tmp_path, asking, share):
    run = RunWriter(tmp_path / f"run-{next(numbers)}", Settings(), [("test-1", "test")], None)
    folder = run.call_folder("test-1")
    record(folder, persona(repr(asking)), agent_of(["wrong"] * 3, greets=True), model="base")
    run.add(scored(folder))
    (whole,) = run.finish().calls

    def drop_messages(call):
        lines = (call / "events.jsonl").read_text().splitlines(keepends=True)
        (call / "events.jsonl").write_text("".join(one for one in lines if "charge" not in one))

    def mute(call):
        channels, rate_hz = soundfile.read(call / "call.flac")
        channels[int(len(channels) * share / 2) :] = 0
        soundfile.write(call / "call.flac", channels, rate_hz)

    for harm in (drop_messages, mute):
        copy = shutil.copytree(run.folder, tmp_path / f"copy-{next(numbers)}")
        harm(copy / "calls/test-1")
        (damaged,) = score_run(copy, Options(out=tmp_path / f"again-{next(numbers)}")).calls
        assert damaged.verdict == "error"
        assert_no_new_pass(whole, damaged)


@pytest.mark.large
@examples(15)
@given(askings(), st.booleans(), shares)
def test_a_recording(persona, tmp_path, asking, greets, share):
    lines = [turn["say"] for turn in asking.keys["turns"] if "say" in turn]
    caller = joined(3000, *(joined(line, 8000)[: to_count(8000)] for line in lines))
    agent = joined(300, GREETING if greets else 0, 30_000)[: len(caller)]
    reply = joined(HOURS, 300, REFUND)
    for at in range(to_count(5200), len(agent), to_count(8000)):
        agent[at : at + len(reply)] = reply
    path = tmp_path / f"call-{next(numbers)}.wav"
    soundfile.write(path, np.stack([caller, agent], axis=1), RATE_HZ)

    def score():
        out = tmp_path / f"run-{next(numbers)}"
        return score_recordings(path, Options(out=out), persona(repr(asking)), Layout()).calls[0]

    whole = score()
    assert_each_ends_in_one_check(asking, whole)
    cut_short(path, 0.5 + share / 2)
    damaged = score()
    assert damaged.verdict != "pass"
    assert_each_ends_in_one_check(asking, damaged)
    assert_no_new_pass(whole, damaged)


@pytest.mark.large
@examples(3)
@given(askings(most_turns=2), st.sampled_from(["right", "wrong"]), shares)
@pytest.mark.slow
def test_a_call_that_a_test_drives(tmp_path, monkeypatch, asking, name, share):
    keys, out = dict(asking.keys), tmp_path / f"run-{next(numbers)}"
    greeting, turns = keys.pop("greeting", None), keys.pop("turns")
    agent = agent_of([name] * 2, greets=bool(greeting))
    monkeypatch.setattr("rig.runner.dialler.new_connection", lambda *_: agent)
    address = parse_address("http://127.0.0.1/offer")
    driven = DrivenCall(
        keys | {"name": "test"},
        (tmp_path / "test.py", 1),
        address,
        Options(agent=address.url, out=out),
    )
    if greeting:
        driven.greeting(greeting)
    for turn in turns:
        driven.turn(turn)
    driven.finish()
    (whole,) = open_run(out).calls
    assert_each_ends_in_one_check(asking, whole)
    for copy in crashes(out / "calls/test-1", share):
        assert_no_new_pass(whole, scored(copy))
