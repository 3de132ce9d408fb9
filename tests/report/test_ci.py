from xml.etree import ElementTree

import pytest

from rig.report.ci import write_junit, write_summary
from rig.report.moments import moments
from rig.results import Run, Settings, judged
from tests.support.runs import made_call

NASTY = "a\x1b[2J\x00 | `b` <img> @team"


def cases(run, tmp_path):
    write_junit(run, tmp_path / "junit.xml")
    found = ElementTree.parse(tmp_path / "junit.xml").iter("testcase")
    return [[child.tag for child in case] for case in found]


def test_a_stored_run_gives_junit_and_a_summary(rig, stored_run, tmp_path):
    rig("report", stored_run, "--junit", "out/junit.xml", "--summary", "out/summary.md")
    suite = ElementTree.parse(tmp_path / "out/junit.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("2", "1")
    assert "--call refund-2 --turn 1" in suite.find("testcase/failure").text
    assert "| **FAIL** | `refund-2, turn 2 at 0:" in (tmp_path / "out/summary.md").read_text()


@pytest.mark.parametrize(("unsure", "tag"), [(None, "failure"), ("pass", "skipped")])
def test_what_is_unsure_is_never_a_passed_case(tmp_path, unsure, tag):
    calls = [made_call(1, [1]), made_call(2, [1], "unsure"), made_call(3, [], "error", error=NASTY)]
    run = Run(verdict="error", calls=calls, settings=Settings(unsure=unsure))
    assert cases(run, tmp_path) == [[], [tag], ["error"]]


def test_a_pass_rate_stands_in_for_its_calls(tmp_path):
    rate = judged("pass_rate", 0.5, "pass", "").model_copy(update={"persona": "a"})
    run = Run(verdict="pass", calls=[made_call(1, [1], "fail")], checks=[rate])
    assert cases(run, tmp_path) == [["skipped"], []]


def test_text_stays_text_in_a_summary(tmp_path):
    run = Run(verdict="error", calls=[made_call(1, [], "error", error=NASTY)])
    write_summary(run, tmp_path / "summary.md")
    assert "| `a [2J \\| 'b' <img> @team` |" in (tmp_path / "summary.md").read_text()


def test_each_kind_of_failure_comes_once_and_the_commonest_first():
    calls = [made_call(n, [1], "unsure") for n in range(3)] + [made_call(3, [1, None])]
    calls += [made_call(n, [1], "fail") for n in (4, 5)]
    found = [(own[0].check.check, str(own[0].check.verdict), len(own)) for own in moments(calls)]
    assert found == [("says", "fail", 2), ("reply", "fail", 1), ("says", "unsure", 3)]


def test_a_run_that_was_stopped_after_its_last_call_is_not_green(tmp_path):
    assert cases(Run(verdict="error", calls=[made_call(1, [1])]), tmp_path) == [[], ["error"]]


def test_no_old_verdict_is_left_and_no_evidence_replaced(rig, stored_run, tmp_path):
    (tmp_path / "junit.xml").write_text("green")
    assert rig("run", "gone.yaml", "--agent", "demo:clinic", "--junit", "junit.xml").status == 2
    assert not (tmp_path / "junit.xml").exists()
    assert rig("report", stored_run, "--summary", stored_run / "run.json").status == 2
    assert rig("verify", stored_run).status == 0


def test_verdicts_that_were_edited_are_not_reported(rig, stored_run):
    path = stored_run / "run.json"
    path.write_text(path.read_text().replace('"fail"', '"pass"'))
    assert "has changed since the run was sealed" in rig("report", stored_run).err


def test_each_case_has_a_name_of_its_own_that_is_the_same_in_the_next_run(tmp_path):
    """GitLab keys a case on the suite, the class and the name, joined by underscores."""
    checks = [judged("threshold", {"overall": 0.8}, verdict, "") for verdict in ("pass", "fail")]
    calls = [
        made_call(1, [1], persona=persona, id=id) for persona, id in (("a_b", "c"), ("a", "b_c"))
    ]
    keys = []
    for folder in ("0412-run", "0413-run"):
        run = Run(verdict="fail", calls=calls, checks=checks, folder=tmp_path / folder)
        write_junit(run, tmp_path / "junit.xml")
        suite = ElementTree.parse(tmp_path / "junit.xml").find("testsuite")
        keys.append({f"{suite.get('name')}_{c.get('classname')}_{c.get('name')}" for c in suite})
    assert (len(keys[0]), keys[0]) == (4, keys[1])
