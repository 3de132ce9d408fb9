import io
import re

from rich.console import Console

from rig.report.captions import folded, tally
from rig.report.console.terminal import call_text, print_call
from rig.report.page import write_report
from rig.results import Call, Run, judged

NASTY = "<script>alert(1)</script> [bold]x\x1b[2J"


def run_with(text, folder):
    check = {"check": "never_says", "subject": "refund", "verdict": "fail", "detail": "at 0:14.2"}
    agent = {"heard": text, "start_ms": 1, "end_ms": 2, "spans": [[1, 2]]}
    turn = {"index": 1, "id": "1", "status": "played", "verdict": "fail", "latency_ms": 655.2}
    turn |= {"caller": {"text": text}, "agent": agent, "checks": [check]}
    good = {"id": "good-1", "persona": "good", "verdict": "pass"}
    bad = {"id": "bad-1", "persona": "bad", "verdict": "fail", "codec": "opus", "turns": [turn]}
    return Run(
        verdict="fail", calls=[good, bad | {"audio": "calls/bad-1/call.flac"}], folder=folder
    )


def test_the_terminal_marks_the_turn_at_fault_and_keeps_text_as_text(tmp_path):
    out = io.StringIO()
    print_call(Console(file=out, width=100), run_with(NASTY, tmp_path).calls[1], tmp_path)
    for part in (
        ">>> 1",
        "655 ms",
        'never_says "refund": at 0:14.2',
        "[bold]x",
        "call.flac",
        "--call bad-1 --turn 1",
    ):
        assert part in out.getvalue()
    assert "\x1b" not in out.getvalue()


def test_the_terminal_marks_the_turn_of_a_finding_only_if_that_decides_the_call(tmp_path):
    turns = [{"index": n, "id": str(n), "status": "played", "verdict": "pass"} for n in (1, 2, 3)]
    findings = [
        {"kind": kind, "turn": turn, "start_ms": 1, "end_ms": 2, "detail": "seen"}
        for kind, turn in (("choppy", 2), ("stall", 3))
    ]
    check = {"check": "findings", "subject": "choppy", "verdict": "fail", "detail": "seen"}
    call = Call(
        id="a-1", persona="a", verdict="fail", turns=turns, findings=findings, checks=[check]
    )
    assert re.findall(r">>> (\d)", call_text(call.but(codec="opus"), tmp_path)) == ["2"]


def test_the_page_puts_failures_first_and_keeps_text_as_text(tmp_path):
    write_report(run_with(NASTY, tmp_path))
    page = (tmp_path / "report.html").read_text()
    assert page.index('id="bad-1"') < page.index('id="good-1"')
    assert "recording is missing" in page
    assert "<script>alert" not in page
    assert "http" not in page


def test_many_passes_are_folded_and_a_failure_never_is():
    checks = [judged("never_says", str(n), "fail" if n == 3 else "pass", "") for n in range(8)]
    assert [(check.title, check.verdict) for check in folded(checks)] == [
        ("never_says, 7 of them", "pass"),
        ('never_says "3"', "fail"),
    ]
    assert len(judged("says_any", ["a phrase"] * 30, "pass", "").title) < 80


def test_what_was_not_looked_for_is_named(tmp_path):
    details = {"choppy": "not found", "all": "not looked for: cut_off, no_audio (no text)"}
    checks = [judged("findings", kind, "pass", detail) for kind, detail in details.items()]
    call = {"id": "a-1", "persona": "a", "verdict": "pass", "codec": "opus", "checks": checks}
    run, out = Run(verdict="pass", calls=[call], folder=tmp_path), io.StringIO()
    print_call(Console(file=out, width=100), run.calls[0], tmp_path)
    for text in (out.getvalue(), write_report(run).read_text(encoding="utf-8")):
        assert "Findings not looked for: cut_off, no_audio" in text
    assert "nothing was expected of the replies" in tally(run)
