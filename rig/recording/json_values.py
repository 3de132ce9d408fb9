"""JSON from an agent, read without trust."""

import json
from typing import Any

Fields = dict[str, Any]


def json_value(text: str) -> Any:
    """None for what is no JSON, or cannot be stored again, such as half a surrogate pair."""
    try:
        value = json.loads(text, parse_constant=str)
        json.dumps(value, ensure_ascii=False).encode()
    except (ValueError, RecursionError):
        return None
    return value if _depth(value) < 50 else None


def fields_of(value: object, otherwise: Any = {}) -> Any:  # noqa: B006 (it is never changed)
    """A JSON object, or the text of one."""
    value = json_value(value) if isinstance(value, str) else value
    return value if isinstance(value, dict) else otherwise


def _depth(value: object, most: int = 50) -> int:
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else []
    return 1 + max((_depth(one, most - 1) for one in inner if most), default=0)
