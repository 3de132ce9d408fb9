import pytest

from rig.results import Run, Settings, judged
from rig.runner import selection
from rig.runner.dialler import Dialler
from rig.runner.runner import Runner, place_run
from rig.transports.address import Access
from rig.transports.lookup import parse_address
from tests.support.runs import made_call, sealed
from tests.support.speech import HOURS
from tests.support.virtual import VirtualAgent, record, says

TAGS = {"hours": "smoke", "refund": "Billing, smoke", "invoice": "[billing]"}


@pytest.fixture
def called(rig, tmp_path, monkeypatch):
    """Who is called. Those in `failing` fail."""
    monkeypatch.setenv("RIG_CACHE", str(tmp_path / "cache"))
    (tmp_path / "suite").mkdir()
    for name, tags in TAGS.items():
        (tmp_path / f"suite/{name}.yaml").write_text(f"tags: {tags}\nturns: [say: Hello.]")
    runs = []

    def command(*flags, failing=(), checks=()):
        def place(personas, _, display, **__):
            names = [one.name for one in personas]
            calls = [made_call(1, [500], "fail" if n in failing else "pass", n) for n in names]
            run = Run(verdict="pass", calls=calls, checks=list(checks))
            runs.append(sealed(run, tmp_path / f"elsewhere/{len(runs)}"))
            display.on_start(runs[-1].folder)
            return runs[-1]

        monkeypatch.setattr(selection, "place_run", place)
        result = rig("run", "--agent", "demo:clinic", *flags)
        command.out = result.out
        return result.err if result.status == 2 else [call.persona for call in runs[-1].calls]

    return command


def test_tags_select_and_a_slip_is_refused(called):
    assert called("suite", "--tag", "billing") == ["invoice", "refund"]
    assert called("suite", "--tag", "SMOKE,billing") == ["hours", "invoice", "refund"]
    assert 'Did you mean "billing"' in called("suite", "--tag", "smoke", "--tag", "biling")


def test_failed_calls_again_what_did_not_pass_last_time(called):
    assert "knows of no run" in called("suite", "--failed")
    called("suite", failing=["hours", "invoice"])
    assert called("--failed", failing=["invoice"]) == ["hours", "invoice"]
    assert "none of these" in called("suite/hours.yaml", "--failed")
    assert called("--failed") == ["invoice"]
    assert "all passed" in called("--failed")
    called("suite", checks=[judged("budget", {"p95_ms": 1}, "fail", "")])
    assert len(called("--failed")) == 3


class KilledError(BaseException):
    pass


def test_failed_goes_by_a_run_that_was_killed(called, rig, tmp_path, monkeypatch):
    def killed(self, leg, plan, executor, run):
        for name, verdict in (("hours", "pass"), ("invoice", "fail"), ("late", "pass")):
            run.add(made_call(1, [500], verdict, name))
        raise KilledError

    (tmp_path / "suite/late.yaml").write_text("budget: {p95_ms: 100}\nturns: [say: Hello.]")
    called("suite", failing=["hours"])
    monkeypatch.setattr(selection, "place_run", place_run)
    monkeypatch.setattr(Runner, "_place_leg", killed)
    with pytest.raises(KilledError):
        rig("run", "suite", "--agent", "demo:clinic")
    assert called("--failed") == ["invoice", "late", "refund"]


def test_a_run_ends_with_its_verdict_where_no_cache_can_be_written(called, tmp_path):
    (tmp_path / "cache").write_text("in the way, even of root")
    assert called("suite", "--junit", "junit.xml", failing=["hours"]) == sorted(TAGS)
    assert "<failure" in (tmp_path / "junit.xml").read_text()
    assert (tmp_path / "elsewhere/0/report.html").exists()
    assert "RIG_CACHE" in called("suite", "--failed")


def test_the_terminal_leads_with_what_failed_and_gives_a_pass_one_line(called):
    called("suite", failing=["refund"])
    lines = called.out.splitlines()
    assert lines[0] == 'refund-1  FAIL  turn 1: says "x"'
    assert lines[lines.index("") + 1 :][:3] == [
        "hours-1  PASS  500 ms",
        "invoice-1  PASS  500 ms",
        "",
    ]
    called("suite", "--verbose")
    assert called.out.count('says "x"') == 3


BODY = """
data: {guest: [Okafor]}
body: {caller: {name: "{guest}", vip: true}, tries: 3, zip: "1000", code: 007, token: hunter22}
turns: [say: Hello.]
"""


def test_a_personas_body_lies_over_the_runs_and_keeps_its_types(persona):
    address = parse_address("http://127.0.0.1/offer", Access(body={"tries": 1, "tenant": "a"}))
    dialler = Dialler(address, Settings())
    assert dialler.address_for(dialler.script("a-1", persona(BODY))).access.body == {
        "tenant": "a",
        "caller": {"name": "Okafor", "vip": True},
        "tries": 3,
        "zip": "1000",
        "code": "007",
        "token": "hunter22",
    }


def test_a_secret_in_it_is_not_stored(persona, tmp_path):
    record(tmp_path / "call", persona(BODY), VirtualAgent(says(HOURS, tells={"got": "hunter22"})))
    assert not any(b"hunter22" in path.read_bytes() for path in (tmp_path / "call").iterdir())
