"""Each option arrives at the runner the same, whichever way it came in."""

from pathlib import Path

import pytest

import rig as api
from rig.cli.defaults import Defaults
from rig.options import OPTIONS, Options, options_of
from rig.pytest_plugin import GIVEN
from rig.system.errors import RigError

AGENT = "http://127.0.0.1:9/offer"
# As text, in TOML, and as the runner gets it.
SAMPLES = {
    "agent": ("demo:tutor", '"demo:tutor"', "demo:tutor"),
    "start": ("make serve", '"make serve"', "make serve"),
    "text": ("true", "true", True),
    "call": ("a-2", '"a-2"', "a-2"),
    "against": ("base", '"base"', Path("base")),
    "tolerance_ms": ("90", "90", 90),
    "redact": ("true", "true", True),
    "headers": ("A: b", '{ A = "b" }', {"A": "b"}),
    "body": ("a=b", '{ a = "b" }', {"a": "b"}),
    "ice_servers": ("stun:127.0.0.1:9", '["stun:127.0.0.1:9"]', ["stun:127.0.0.1:9"]),
    "ca_file": ("ca.pem", '"ca.pem"', "ca.pem"),
    "sip_proxy": ("sip:127.0.0.1:9", '"sip:127.0.0.1:9"', "sip:127.0.0.1:9"),
    "sip_user": ("me", '"me"', "me"),
    "sip_password": ("open", '"open"', "open"),
    "sip_public_address": ("127.0.0.2", '"127.0.0.2"', "127.0.0.2"),
    "meta_from": ("log.jsonl", '"log.jsonl"', "log.jsonl"),
    "out": ("here", '"here"', Path("here")),
    "label": ("nightly", '"nightly"', "nightly"),
    "tag": ("smoke", '["smoke"]', ["smoke"]),
    "failed": ("true", "true", True),
    "repeat": ("3", "3", 3),
    "parallel": ("3", "3", 3),
    "ramp": ("5,1", "[5, 1]", [1, 5]),
    "cluster": ("tcp://127.0.0.1:9", '"tcp://127.0.0.1:9"', "tcp://127.0.0.1:9"),
    "retries": ("2", "2", 2),
    "resume": ("true", "true", True),
    "vocabulary": (
        "Xarelto=zelto",
        '[{ word = "Xarelto", sounds_like = "zelto" }]',
        ["Xarelto=zelto"],
    ),
    "voice": ("john", '["john"]', ["john"]),
    "line": ("phone", '"phone"', ["phone"]),
    "seed": ("-4", "-4", -4),
    "day": ("2030-02-03", "2030-02-03", "2030-02-03"),
    "turns": ("4", "4", 4),
    "strategy": ("role_drift", '["role_drift"]', ["role_drift"]),
    "baseline": ("true", "true", True),
    "model": ("tiny", '"tiny"', "tiny"),
    "whisper_only": ("true", "true", True),
    "device": ("cpu", '"cpu"', "cpu"),
    "llm": ("http://127.0.0.1:9/v1", '"http://127.0.0.1:9/v1"', "http://127.0.0.1:9/v1"),
    "llm_model": ("small", '"small"', "small"),
    "llm_for": ("lines", '"lines"', "lines"),
    "judge": ("judge.json", '"judge.json"', "judge.json"),
    "threshold": ("overall=0.8", "{ overall = 0.8 }", {"overall": 0.8}),
    "budget": ("p95=500", "{ p95_ms = 500 }", {"p95_ms": 500.0}),
    "max_latency_ms": ("900", "900", 900),
    "unsure": ("pass", '"pass"', "pass"),
    "csv": ("a.csv", '"a.csv"', Path("a.csv")),
    "junit": ("a.xml", '"a.xml"', Path("a.xml")),
    "summary": ("a.md", '"a.md"', Path("a.md")),
    "watch": ("true", "true", True),
}
ARGUMENTS = {"run": "first-call", "bench": "first-call", "attack": "support", "score": "nothing"}


@pytest.fixture
def received(monkeypatch):
    """The options that reach the runner, which then does nothing."""
    seen = []

    def stop(*arguments, **_):
        seen.extend(one for one in arguments if isinstance(one, Options))
        raise RigError("stopped")

    # First, or its import would take the runner's stand-in, and keep it.
    monkeypatch.setattr("rig.api.place_selected", stop)
    for name in ("selection.place_selected", "attacks.place_attacks", "stored_runs.score_run"):
        monkeypatch.setattr(f"rig.runner.{name}", stop)
    monkeypatch.setattr("rig.runner.agents.agent_of", lambda _: None)
    return seen


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return (tmp_path / "pyproject.toml").write_text


def as_flag(option, flag):
    text, _, value = SAMPLES[option.name]
    return flag if value is True else f"{flag}={text}"


@pytest.mark.parametrize("option", OPTIONS.values(), ids=OPTIONS)
def test_an_option_is_reached_by_flag_variable_and_file(
    rig, project, received, monkeypatch, option
):
    text, toml, value = SAMPLES[option.name]
    needed = {"agent": f'"{AGENT}"', "llm": SAMPLES["llm"][1]}
    needed.pop(option.name, None)
    top = "[tool.rig]\n" + "".join(f"{key} = {one}\n" for key, one in needed.items())
    project(top)
    for command in option.commands:
        asks_model = ["--llm-for=both"] if command == "attack" else []
        rig(command, ARGUMENTS[command], *asks_model, as_flag(option, option.flag))
    first = option.commands[0]
    with monkeypatch.context() as patch:
        patch.setenv(option.variable, text)
        rig(first, ARGUMENTS[first])
    project(f"{top}{option.name} = {toml}")
    rig(first, ARGUMENTS[first])
    wanted = [value] * (len(option.commands) + 2)
    if option.name == "start":  # A stored command runs beside its file.
        wanted[-1] = f"cd {Path.cwd()} && {value}"
    assert [getattr(one, option.name) for one in received] == wanted


@pytest.mark.parametrize("option", options_of("run"), ids=lambda option: option.name)
def test_an_option_of_run_is_reached_from_python_and_pytest(project, received, option):
    value = SAMPLES[option.name][2]
    with pytest.raises(RigError, match="stopped"):
        api.run("first-call", **{"agent": AGENT, option.name: value})
    flags = [f"--rig-agent={AGENT}", as_flag(option, option.pytest_flag)]
    config = pytest.Config.fromdictargs({}, flags)
    if option.name == "failed":
        with pytest.raises(pytest.UsageError, match="--lf"):
            api.pytest_plugin.pytest_configure(config)
        return
    api.pytest_plugin.pytest_configure(config)
    received.append(Defaults("pytest").options(config.stash[GIVEN]))
    config._ensure_unconfigure()
    assert [getattr(one, option.name) for one in received] == [value, value]


def test_a_default_that_suits_one_command_leaves_the_others_alone(project, monkeypatch):
    project(
        f'[tool.rig]\nagent = "{AGENT}"\nseed = 5\nout = "here"\nparallel = 4\nramp = [1, 2]\n'
        "[tool.rig.attack]\nrepeat = 2\nseed = 6"
    )
    monkeypatch.setenv("RIG_REPEAT", "3")
    found = [Defaults(reader).options({}) for reader in ("run", "bench", "attack", "pytest")]
    assert [(one.seed, one.repeat, one.parallel, one.out, one.ramp) for one in found] == [
        (5, 3, 4, Path("here"), ()),
        (5, 10, 1, None, [1, 2]),
        (6, 2, 1, None, ()),
        (5, 1, 1, None, ()),
    ]


def test_a_typed_load_wins_over_a_stored_one(project):
    project(f'[tool.rig]\nagent = "{AGENT}"\n[tool.rig.bench]\nramp = [1, 2]')
    assert Defaults("bench").options({"parallel": 4}).ramp == ()
    project(f'[tool.rig]\nagent = "{AGENT}"\n[tool.rig.bench]\nparallel = 4')
    assert Defaults("bench").options({"ramp": [1, 2]}).parallel == 1


def test_score_and_python_read_no_defaults(rig, project, received, monkeypatch):
    project('[tool.rig]\nmodel = "tiny"')
    monkeypatch.setenv("RIG_UNSURE", "pass")
    rig("score", "nothing")
    with pytest.raises(RigError, match="stopped"):
        api.run("first-call", AGENT)
    assert received == [Options(), Options(AGENT)]


def test_a_bad_option_leaves_no_old_verdict_in_a_stored_file(rig, project, tmp_path):
    project('[tool.rig]\njunit = "old.xml"')
    (tmp_path / "old.xml").touch()
    assert (rig("run").status, (tmp_path / "old.xml").exists()) == (2, False)


@pytest.mark.parametrize(
    ("table", "variables", "message"),
    [
        ("repeat = 0", {}, '"repeat" in [tool.rig] is 0'),
        ("repeat = 1.5", {}, "Write it as repeat = 1."),
        ('unsure = "pas"', {}, 'Did you mean "pass"?'),
        ("", {"RIG_SEED": "x"}, 'RIG_SEED cannot read "x"'),
        ("", {"RIG_DAY": "Monday"}, "YYYY-MM-DD"),
        ("", {"RIG_WATCH": "maybe"}, "true or false"),
        ('[tool.rig.bench]\nheaders = { A = "b" }', {}, "Move it to [tool.rig]."),
    ],
)
def test_a_bad_value_is_named_where_it_stands(rig, project, monkeypatch, table, variables, message):
    project(f"[tool.rig]\n{table}")
    for name, text in variables.items():
        monkeypatch.setenv(name, text)
    result = rig("run", "first-call", f"--agent={AGENT}")
    assert (result.status, message in result.err) == (2, True)


def test_python_is_refused_a_bad_keyword_or_value():
    with pytest.raises(TypeError, match="ramp"):
        api.run("first-call", AGENT, ramp=[1])
    with pytest.raises(RigError, match="repeat is 0"):
        api.run("first-call", AGENT, repeat=0)


def test_no_variable_has_another_meaning_and_no_secret_is_shown():
    taken = ("RIG_DATA", "RIG_CALL_", "RIG_CACHE", "RIG_LLM_KEY", "RIG_TEST_", "RIG_PERSONAS")
    assert [one.name for one in OPTIONS.values() if one.variable.startswith(taken)] == []
    assert "s3cr3t" not in repr(Options(f"{AGENT}?key=s3cr3t", {"Key": "s3cr3t"}))
