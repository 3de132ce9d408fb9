"""What a release has offered. Add to surface.json what a change offers, and take nothing out."""

import inspect
import json
from pathlib import Path
from types import SimpleNamespace

from pydantic import TypeAdapter
from typer.main import get_command

import rig
from rig import pytest_plugin
from rig.cli.app import app
from rig.cli.project import KEYS
from rig.persona.json_schema import persona_schema


def arguments(function):
    parameters = inspect.signature(function).parameters.values()
    return [str(one.replace(annotation=one.empty)) for one in parameters if one.name != "self"]


def members(kind):
    for name, member in vars(kind).items():
        if not name.startswith("_"):
            signature = f"({', '.join(arguments(member))})" if inspect.isfunction(member) else ""
            yield name + signature


def keys(schema, name):
    parts = {name: schema, **schema["$defs"]}
    return {
        own: list(part.get("properties") or part.get("enum", [])) for own, part in parts.items()
    }


def surface():
    options = []
    group = SimpleNamespace(addoption=lambda name, **_: options.append(name))
    pytest_plugin.pytest_addoption(SimpleNamespace(getgroup=lambda _: group))
    persona, run = json.loads(persona_schema()), TypeAdapter(rig.Run).json_schema()
    return {
        "rig": rig.__all__,
        **{f"rig.{n}": arguments(getattr(rig, n)) for n in rig.__all__ if n.islower()},
        "rig.Transport": [
            *members(rig.Transport),
            *(n for n in rig.Transport.__annotations__ if n[0] != "_"),
        ],
        "LiveCall": list(members(pytest_plugin.LiveCall)),
        "pytest": options,
        "[tool.rig]": list(KEYS),
        **{
            f"$ rig {name}": [flag for one in command.params for flag in one.opts]
            for name, command in get_command(app).commands.items()
        },
        **{f"persona: {name}": own for name, own in keys(persona, "Persona").items()},
        **{f"run.json: {name}": own for name, own in keys(run, "Run").items()},
    }


def test_the_public_surface_is_as_pinned():
    pinned = json.loads(Path(__file__).with_name("surface.json").read_text())
    assert surface() == pinned
