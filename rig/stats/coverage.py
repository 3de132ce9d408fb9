"""What a base run tested and a new run did not, which cannot be said to be as good as before."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from rig.recording.seal import is_finished
from rig.results import Call, Run
from rig.stats.latencies import timed_turns

_ByPersona = Mapping[str, Sequence[Call]]


def untested(base: Run, new: Run, before: _ByPersona, after: _ByPersona) -> Iterator[str]:
    """`before` and `after` hold the calls that took place. Checks are weighed as flips."""
    for side, run in (("base", base), ("new", new)):
        if not is_finished(run):
            yield f"the {side} run was not finished"
    broken = sum(call.error is not None for call in new.calls)
    if broken:
        yield f"{broken} of the new run's calls ended in an error"
    for name, old in before.items():
        if name not in after:
            yield f"{name} is only in the base run"
            continue
        loads = _missing(_loads(old), _loads(after[name]))
        if base.settings.ramp and loads:
            yield f"{name}: the new run has no step at a load of {', '.join(loads)}"
        yield from (f"{name}: {gap}" for gap in _in_turns(old, after[name]))


def _in_turns(old: Sequence[Call], fresh: Sequence[Call]) -> Iterator[str]:
    was, now = _lines(old), _lines(fresh)
    gone = _missing(was, now)
    changed = [id for id in was if was[id] and now.get(id) and not was[id] & now[id]]
    gaps = {
        "the new run never played turn": gone,
        "the caller says something else in turn": changed,
        "the new run never timed turn": _missing(_timed(old), [*_timed(fresh), *gone]),
        "the new run never tried": _missing(_strategies(old), _strategies(fresh)),
    }
    yield from (f"{gap} {', '.join(names)}" for gap, names in gaps.items() if names)


def _lines(calls: Sequence[Call]) -> dict[str, set[str]]:
    """Each turn that was played, with the caller's words where they are the same on every call."""
    found: dict[str, set[str]] = defaultdict(set)
    for call in calls:
        for turn in call.played:
            lines = found[turn.follows or turn.id]
            varies = call.data or call.agent or call.ended == "recorded" or turn.follows
            if turn.caller and not varies:
                lines.add(turn.caller.text)
    return dict(found)


def _timed(calls: Sequence[Call]) -> list[str]:
    timed = (turn for _, turn, _ in timed_turns(calls) if not turn.latency_unsure)
    return [turn.follows or turn.id for turn in timed]


def _strategies(calls: Sequence[Call]) -> list[str]:
    return [turn.strategy for call in calls for turn in call.played if turn.strategy]


def _loads(calls: Sequence[Call]) -> list[str]:
    return [str(call.load) for call in calls]


def _missing(old: Iterable[str], new: Iterable[str]) -> list[str]:
    present = set(new)
    return [text for text in dict.fromkeys(old) if text not in present]
