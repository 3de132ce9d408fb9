"""Costly results, kept by the hash of all that they were worked out from.

Nothing is kept outside `Memo.in_use`. A memo from another build of the rig, or of the libraries
that run its models, has other keys, and so is never believed.
"""

import contextlib
import hashlib
import json
from collections.abc import Callable, Iterator, Mapping
from contextvars import ContextVar
from dataclasses import is_dataclass
from functools import cache, wraps
from importlib.metadata import version
from pathlib import Path
from typing import Any, ParamSpec, Self, TypeVar, get_type_hints

import numpy as np
from pydantic import TypeAdapter

_P = ParamSpec("_P")
_T = TypeVar("_T")

_LIBRARIES = ("ctranslate2", "faster-whisper", "numpy", "onnxruntime")


class Memo:
    def __init__(self, known: Mapping[str, Any] | None = None) -> None:
        self._known = known or {}
        self.used: dict[str, Any] = {}
        """As JSON values: all that was asked for, whether it was known or not."""

    @contextlib.contextmanager
    def in_use(self) -> Iterator[Self]:
        token = _MEMO.set(self)
        try:
            yield self
        finally:
            _MEMO.reset(token)

    def recall(self, key: str, work: Callable[[], object]) -> Any:
        if key not in self.used:
            is_known = key in self._known
            self.used[key] = self._known[key] if is_known else json.loads(_as_json(work()))
        return self.used[key]


_MEMO: ContextVar[Memo | None] = ContextVar("memo", default=None)


def remembered(function: Callable[_P, _T]) -> Callable[_P, _T]:
    """For a function of JSON values, dataclasses, arrays, and objects with a `fingerprint`."""
    kind = cache(lambda: TypeAdapter[_T](get_type_hints(function)["return"]))

    @wraps(function)
    def recalled(*given: _P.args, **named: _P.kwargs) -> _T:
        memo = _MEMO.get()
        if not memo:
            return function(*given, **named)
        key = fingerprint_of(_build(), function.__module__, function.__qualname__, given, named)
        return kind().validate_python(memo.recall(key, lambda: function(*given, **named)))

    return recalled


def fingerprint_of(*parts: object) -> str:
    return hashlib.sha256(_as_json(parts).encode()).hexdigest()[:32]


def _as_json(value: object) -> str:
    return json.dumps(value, default=_plain)


def _plain(value: Any) -> object:
    if isinstance(value, np.ndarray):
        return hashlib.sha256(np.ascontiguousarray(value).data).hexdigest()
    if isinstance(value, np.generic):
        return value.item()
    return vars(value) if is_dataclass(value) else value.fingerprint


@cache
def _build() -> str:
    root, digest = Path(__file__).parents[1], hashlib.sha256()
    for path in sorted([*root.rglob("*.py"), *root.rglob("*.npz")]):
        digest.update(path.read_bytes())
    return fingerprint_of(digest.hexdigest(), [version(name) for name in _LIBRARIES])
