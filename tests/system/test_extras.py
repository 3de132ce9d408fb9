import subprocess
import sys

import pytest

WITHOUT = """
import runpy, sys
sys.modules.update(dict.fromkeys(["janome", "opencc", "pypinyin", "rjieba", "psycopg", "scipy"]))
runpy.run_module("rig", run_name="__main__")
"""
TURNS = "turns: [{silence_ms: 100}]\n"


@pytest.mark.large
@pytest.mark.parametrize(
    ("persona", "command"),
    [
        ("language: ja", 'pip install "janome>=0.5"'),
        ("language: zh", 'pip install "opencc>=1.1.9" "pypinyin>=0.53" "rjieba>=0.1.13"'),
        (
            "ledger: {url: 'postgres://127.0.0.1:9/clinic', tables: [visits]}",
            'pip install "psycopg[binary]>=3.1"',
        ),
    ],
    ids=["japanese", "chinese", "postgres"],
)
def test_what_needs_a_missing_extra_is_refused_with_its_command(
    plain_agent, tmp_path, persona, command
):
    (tmp_path / "a.yaml").write_text(f"{persona}\n{TURNS}")
    arguments = ["run", "a.yaml", "--agent", f"{plain_agent}/offer", "--model", "base"]
    result = subprocess.run(
        [sys.executable, "-c", WITHOUT, *arguments], cwd=tmp_path, capture_output=True, text=True
    )
    assert result.returncode == 2
    assert command in " ".join((result.stdout + result.stderr).split())
    assert not list(tmp_path.glob("runs/*/calls/*/call.flac"))
