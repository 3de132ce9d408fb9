"""Two-channel calls added into one, and whether each turn then goes to the right side."""

import csv
from collections import Counter

from rig.audio.files import read_channels
from rig.audio.speech.diarization import split_by_voice
from rig.timeline.mixes import doubts_in
from rig.timeline.recorded import sides_of, timeline_of


def shared_ms(spans, others):
    return sum(
        max(0, min(a.end_ms, b.end_ms) - max(a.start_ms, b.start_ms)) for a in spans for b in others
    )


def outcomes(caller, agent):
    """For each turn of either side: its kind, whether it is right, and whether it is undoubted."""
    sides = sides_of(caller, agent)
    timeline, stretches = timeline_of(sides), split_by_voice(caller + agent)
    turns = [("caller", timeline.speech_within(turn.caller)) for turn in timeline.turns[1:]]
    turns += [("agent", turn.reply) for turn in timeline.turns if turn.reply]
    first, _ = min(turns, key=lambda turn: turn[1][0].start_ms)
    for side, speech in turns:
        own = [one for one in stretches if one.is_first_voice == (side == first)]
        other = sides.agent_speech if side == "caller" else sides.caller_speech
        is_overlaid = shared_ms(speech, other) > sum(span.length_ms for span in speech) / 4
        is_doubted = any(
            a < speech[-1].end_ms and speech[0].start_ms < b for a, b in doubts_in(stretches)
        )
        is_right = shared_ms(speech, own) > shared_ms(speech, stretches) / 2
        yield "spoken over" if is_overlaid else "in the clear", is_right, not is_doubted


def measure(data):
    found = Counter()
    with (data / "calls/labels.tsv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            channels = read_channels(data / "calls" / row["file"])
            caller, agent = (channels[int(row[f"{side}_channel"])] for side in ("caller", "agent"))
            for kind, is_right, is_sure in outcomes(caller, agent):
                for group in ("all", row["source"], kind):
                    found[group, "turns"] += 1
                    found[group, "right"] += is_right
                    found[group, "sure"] += is_sure and not is_right
    for group in dict.fromkeys(group for group, _ in found):
        right, turns, sure = (found[group, key] for key in ("right", "turns", "sure"))
        print(f"{group}: {right} of {turns} turns are right; {sure} wrong ones are not doubted")
