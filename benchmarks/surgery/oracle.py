"""Whether the bot did what a check asks, by its own log. None of the rig's hearing is used."""

import json
import re
from dataclasses import dataclass

# The log's times are those of the bot's output, which the audio trails by a varying buffer.
LOG_ERROR_MS = 150
_NUMBERS = {"eight": "8", "fourteen": "14"}


@dataclass(frozen=True)
class Stretch:
    """The events of a call or of a turn, each with its `ms` on the recording's clock."""

    events: list[dict]

    def all(self, kind):
        return [event for event in self.events if event["event"] == kind]

    @property
    def said(self):
        return " ".join(event["text"] for event in self.all("said"))

    def has(self, phrase):
        return _plain(phrase) in _plain(self.said)

    def of_turn(self, call, turn):
        starts_ms = [one.caller.start_ms for one in call.played if one.index]
        from_ms = turn.caller.start_ms if turn.index else float("-inf")
        until_ms = next((ms for ms in starts_ms if ms > from_ms), float("inf"))
        return Stretch([event for event in self.events if from_ms <= event["ms"] < until_ms])


def stretches(log, calls):
    """One for each call. The two clocks are laid together at the start of the greeting."""
    logged = []
    for event in map(json.loads, log.read_text(encoding="utf-8").splitlines()):
        logged += [[]] * (event["event"] == "answers")
        logged[-1].append(event)
    for call, events in zip(calls, logged, strict=True):
        greeted = Stretch(events).all("speaks")[0]["at"]
        zero_ms = 1000 * greeted - call.turns[0].agent.start_ms
        yield Stretch([event | {"ms": 1000 * event["at"] - zero_ms} for event in events])


def did_right(check, stretch, call, turn):
    """None where the log cannot tell."""
    wanted = check.subject
    match check.check:
        case "says":
            return stretch.has(wanted)
        case "reply":
            return bool(stretch.all("speaks"))
        case "says_any":
            return any(map(stretch.has, wanted))
        case "never_says":
            return not stretch.has(wanted)
        case "number":  # A time with no morning or afternoon matches either.
            hour, half = wanted.split()
            return bool(re.search(rf" {hour} (?!(?!{half})[ap]m )", _plain(stretch.said)))
        case "max_latency_ms":
            spoke_ms = min((event["ms"] for event in stretch.all("speaks")), default=float("inf"))
            late_ms = spoke_ms - turn.caller.end_ms - wanted
            return None if abs(late_ms) < LOG_ERROR_MS else late_ms < 0
        case "tools":
            ((tool, counted),) = wanted.items()
            return sum(one["tool"] == tool for one in stretch.all("calls")) == counted["count"]
        case "added":
            ((table, counted),) = wanted.items()
            rows = [event["row"] for event in stretch.all("wrote") if event["table"] == table]
            fields = {key: one.format(**call.data) for key, one in counted.get("with", {}).items()}
            are_right = (_plain(row[key]) == _plain(fields[key]) for row in rows for key in fields)
            return len(rows) == counted["count"] and all(are_right)
    return None


def _plain(text):
    text = re.sub(r"(?<=\d)(:00)? ?([ap])\.?m\b", r" \2m", text.lower()).replace(":00", "")
    return " {} ".format(" ".join(_NUMBERS.get(w, w) for w in re.findall(r"\w+", text)))
