"""A JSON Schema of the persona file, for completion in editors.

It accepts all that the rig does, and more: only `rig validate` sees a persona as a whole.
"""

import json
from typing import Any

from rig.persona.schema import Persona

# An editor takes `says: 999` for a number and `say: true` for a truth value, unlike the rig.
_TEXT = ["string", "number", "boolean"]
_SHORT_FORMS = {"Line": ["string"], "Role": ["string"], "Lines": ["string"]}
_SHORT_FORMS |= {"Counted": ["integer", "string", "null"]}
_YES_OR_NO = {"type": "string", "pattern": "^([Yy]es|[Nn]o|[Tt]rue|[Ff]alse|TRUE|FALSE|on|off)$"}


def persona_schema() -> str:
    schema = Persona.model_json_schema(by_alias=True)
    schema["properties"] |= {
        "extends": {"type": "string", "description": "A persona that this one is laid over."},
        "sha256": {"type": "string", "description": "Pins the persona with all that it includes."},
    }
    parts = {name: _loosened(part) for name, part in schema.pop("$defs").items()}
    for name, types in _SHORT_FORMS.items():
        parts[name]["type"] = ["object", *types]
    head = {"$schema": "http://json-schema.org/draft-07/schema#", "title": "voicerig persona"}
    return json.dumps(head | _loosened(schema) | {"$defs": parts}, indent=2) + "\n"


def _loosened(schema: Any) -> Any:
    """Nothing is required, since any key may come from the file that is extended."""
    if not isinstance(schema, dict):
        return schema
    own = {key: schema[key] for key in schema if key not in ("required", "title", "description")}
    if schema.get("type") == "string" and "description" in schema:
        own["description"] = schema["description"]
    for key in own.keys() & {"items", "additionalProperties"}:
        own[key] = _loosened(own[key])
    if "anyOf" in own:
        own["anyOf"] = [_loosened(part) for part in own["anyOf"]]
    if "properties" in own:
        own["properties"] = {name: _loosened(part) for name, part in own["properties"].items()}
    match own.get("type"):
        case "string":
            return own | {"type": _TEXT}
        case "number" | "integer":  # As `rig import` writes them, in quotes.
            return own | {"type": [own["type"], "string"], "pattern": r"^[-+]?[\d.]+$"}
        case "boolean":
            return {"anyOf": [own, _YES_OR_NO]}
        case "array" if own["items"].get("type") == _TEXT or "Expect" in str(own["items"]):
            return {"anyOf": [own, own["items"]]}
    return own
