import json

import pytest

HOURS = "reply_pause_ms: 600\nturns: [{say: 'When are you open?'}]"


def test_rig_run_alone_is_enough_and_the_nearer_source_wins(
    rig, tmp_path, plain_agent, monkeypatch
):
    (tmp_path / "personas").mkdir()
    (tmp_path / "personas/hours.yaml").write_text(HOURS)
    (tmp_path / "body.json").write_text('{"n": 2}')
    (tmp_path / "pyproject.toml").write_text(
        f'[tool.rig]\nagent = "{plain_agent}/offer"\nline = "street"\nbody = {{ a = "file" }}\n'
        'headers = { A = "${WHERE}", B = "file", C = "${UNSET}" }'
    )
    monkeypatch.chdir(tmp_path / "personas")
    monkeypatch.setenv("WHERE", "file")
    monkeypatch.setenv("RIG_HEADERS", "b: variable\nC: variable")
    monkeypatch.setenv("RIG_LINE", "phone")
    result = rig(
        "run", "--json", "--header", "c: flag", "--body", "@../body.json", "--body", "z=007"
    )
    (call,) = json.loads(result.out)["calls"]
    seen = call["meta"]["seen"]
    assert (result.status, call["line"]) == (0, "phone")
    assert [seen["headers"][name] for name in "abc"] == ["file", "variable", "flag"]
    assert seen["body"] == {"a": "file", "n": 2, "z": "007"}


@pytest.mark.parametrize(
    ("table", "flags", "message"),
    [
        ("", [], "no agent was given"),
        ('agent = "demo:clinic"', [], "no persona was given"),
        ('agnet = "x"', [], 'Did you mean "agent"?'),
        ("headers = 3", [], '"headers" in [tool.rig] is of the wrong kind'),
        ("agent = ", [], "line 2"),
        ('agent = "http://h/${NOT_SET}"', [], "needs NOT_SET"),
        ('agent = "http://h"', ["--header", "s3cr3t"], "no colon"),
        ('agent = "http://h"', ["--body", "{s3cr3t"], "not a JSON object"),
        ('agent = "sdp+http://h"', ["first-call", "--body", "a=b"], "no place for --body"),
    ],
)
def test_a_bad_default_is_named(rig, tmp_path, table, flags, message):
    (tmp_path / "pyproject.toml").write_text(f"[tool.rig]\n{table}\n")
    result = rig("run", *flags)
    assert result.status == 2
    assert message in result.err
    assert "s3cr3t" not in result.err
