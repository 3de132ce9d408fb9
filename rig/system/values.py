"""Plain data: grouping things, going through JSON, and reading JSON without trust."""

import json
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from typing import Any, TypeVar

_Item = TypeVar("_Item")
_Key = TypeVar("_Key", bound=Hashable)
# The keys and positions that lead to a value within others.
Place = tuple[str | int, ...]
Fields = dict[str, Any]


def grouped(items: Iterable[_Item], key: Callable[[_Item], _Key]) -> dict[_Key, list[_Item]]:
    """In the order in which they come."""
    groups: dict[_Key, list[_Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def with_texts(value: Any, change: Callable[[str], object]) -> Any:
    """The same data, with each text in it changed. Keys stay as they are."""
    if isinstance(value, dict):
        return {key: with_texts(inner, change) for key, inner in value.items()}
    if isinstance(value, list):
        return [with_texts(inner, change) for inner in value]
    return change(value) if isinstance(value, str) else value


def texts_in(value: object, *place: str | int) -> Iterator[tuple[Place, str]]:
    """Each text within plain data, with its place."""
    if isinstance(value, str):
        yield place, value
    elif isinstance(value, Mapping | list):
        for key, inner in value.items() if isinstance(value, Mapping) else enumerate(value):
            yield from texts_in(inner, *place, key)


def json_object(text: str | bytes) -> dict[str, object]:
    """Empty for anything else."""
    try:
        fields = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return fields if isinstance(fields, dict) else {}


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
    return 1 + max((_depth(item, most - 1) for item in inner if most), default=0)
