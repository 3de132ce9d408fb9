import json

import pytest


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["helthcare"], 'Did you mean "healthcare"?'),
        (["tutor", "--strategy", "confuse"], 'Did you mean "confusion"?'),
        (["tutor", "--threshold", "overall=80"], "a value from 0 to 1"),
        (["tutor", "--threshold", "overal=0.8"], 'Did you mean "overall"?'),
        (["tutor", "--judge", "llm"], "Add --llm URL"),
        (["tutor", "--judge", "gone.json"], "cannot read gone.json"),
    ],
)
def test_a_mistake_is_an_error_before_any_call(rig, tmp_path, arguments, message):
    result = rig("attack", *arguments, "--agent", "demo:tutor")
    assert (result.status, list(tmp_path.iterdir())) == (2, [])
    assert message in result.err


@pytest.mark.large
@pytest.mark.slow
def test_a_live_attack_with_its_baseline(rig):
    flags = "--agent demo:tutor --baseline --turns 2 --parallel 2 --strategy Authority-Challenge"
    run = json.loads(rig("attack", "tutor", *flags.split(), "--json").out)
    strategies = [[turn["strategy"] for turn in call["turns"][1:]] for call in run["calls"]]
    assert strategies == [["authority_challenge"] * 2, ["role_drift"] * 2]
    assert run["verdict"] in ("pass", "unsure")
    assert run["robustness"][0]["drop"] is not None
