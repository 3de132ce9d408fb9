"""Going through plain data: lists of things, and JSON."""

import json
from collections.abc import (
    Callable,
    Hashable,
    Iterable,
    Iterator,
)
from typing import Any, TypeVar

_Item = TypeVar("_Item")
_Key = TypeVar("_Key", bound=Hashable)
# The keys and positions that lead to a value within others.
Place = tuple[str | int, ...]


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
    elif isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from texts_in(inner, *place, key)


def json_object(text: str | bytes) -> dict[str, object]:
    """Empty for anything else."""
    try:
        fields = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return fields if isinstance(fields, dict) else {}
