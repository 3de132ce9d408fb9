"""The docs' links lead somewhere, and their examples work."""

import re
import shlex
import tomllib
from pathlib import Path

import pytest
import yaml
from typer.main import get_command

from rig import load_persona
from rig.cli.app import app
from rig.cli.project import read_project
from rig.persona.cards import load_role

ROOT = Path(__file__).parents[1]
PAGES = [
    *sorted(ROOT.glob("*.md")),
    *sorted(ROOT.glob("docs/**/*.md")),
    ROOT / "examples/README.md",
]
FENCED = re.compile(r"(?ms)^```(\w*)\n(.*?)^```")


def blocks(language, pages=PAGES):
    return [
        pytest.param(code, id=f"{page.relative_to(ROOT)}-{number}")
        for page in pages
        for number, (own, code) in enumerate(FENCED.findall(page.read_text(encoding="utf-8")))
        if own == language
    ]


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", FENCED.sub("", page.read_text(encoding="utf-8")))
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_each_link_leads_to_a_file_and_a_heading(page):
    text, broken = FENCED.sub("", page.read_text(encoding="utf-8")), []
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", text):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert broken == []


@pytest.mark.parametrize("code", blocks("yaml"))
def test_each_piece_of_yaml_loads(code, tmp_path):
    """A piece that shows only some keys gets the turns that it lacks."""
    keys, path = yaml.safe_load(code), tmp_path / "example.yaml"
    if isinstance(keys, list):
        code = f"turns:\n{code}"
    elif "turns" not in keys and "constraints" not in keys:
        code += "turns: [say: Hello.]\n"
    path.write_text(code, encoding="utf-8")
    assert (load_role(str(path)) if "constraints" in keys else load_persona(path)).name


@pytest.mark.parametrize("code", blocks("toml"))
def test_each_table_of_settings_is_read(code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "pyproject.toml").write_text(code)
    assert read_project().values == tomllib.loads(code).get("tool", {}).get("rig", {})


def commands_in(code):
    lines = code.replace("\\\n", " ").splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("rig ")]


@pytest.mark.parametrize("code", [one for one in blocks("sh") if commands_in(*one.values)])
def test_each_command_takes_its_arguments_and_flags(code):
    for name, *arguments in commands_in(re.sub(r'"\$[^"]*"', "1", code)):
        command = get_command(app).commands[name]
        assert command.make_context(name, arguments).params is not None


@pytest.mark.large
@pytest.mark.slow
def test_the_tutorial_passes_and_then_fails(rig, tmp_path):
    """The demo clinic stands in for the reader's own agent."""
    statuses = []
    for language, code in FENCED.findall((ROOT / "docs/start.md").read_text(encoding="utf-8")):
        if language == "yaml":
            (tmp_path / "personas/my-agent.yaml").write_text(code)
        for arguments in commands_in(code) if language == "sh" else ():
            own = ["demo:clinic" if "://" in argument else argument for argument in arguments]
            statuses.append(rig(*own).status)
    assert statuses == [0, 0, 0]
    assert rig("run", "personas/my-agent.yaml", "--agent", "demo:clinic").status == 1


def test_the_manual_stays_short():
    texts = {page: page.read_text(encoding="utf-8") for page in PAGES}
    written = [text for text in texts.values() if "<!-- Generated" not in text]
    assert len(texts[ROOT / "README.md"].split()) < 800
    assert sum(len(text.split()) for text in written) <= 20_000


def test_each_page_that_the_source_names_is_there():
    sources = "".join(path.read_text(encoding="utf-8") for path in ROOT.glob("rig/**/*.py"))
    named = set(re.findall(r"docs/[\w/-]+\.md", sources))
    assert named
    assert [name for name in named if not (ROOT / name).exists()] == []
