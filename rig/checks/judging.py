"""Who decides a statement in free words: the user's language model, or else the rig's reader."""

from collections.abc import Sequence

from rig.checks.context import Scene
from rig.hearing.reader import load_reader
from rig.hearing.statements import Exchange, Ruling, rule_on
from rig.languages.demands import LANGUAGE, demands_in
from rig.languages.pack import family
from rig.recording.judgements import NO_MODEL, Judgement


def ruling_on(
    statement: str, judgement: Judgement | str, scenes: Sequence[Scene], *, is_wanted: bool = True
) -> Ruling:
    """`judgement` is the model's, or why there is none."""
    if isinstance(judgement, Judgement):
        reason = f"{judgement.model} says {judgement.answer}: {judgement.reason}"
        ruling = Ruling({"yes": True, "no": False}.get(judgement.answer), reason)
    elif judgement == NO_MODEL:
        ruling = _read(statement, scenes, is_wanted)
    else:
        ruling = Ruling(None, judgement)
    if ruling.holds is not None and any(s.heard and s.reply.is_doubtful for s in scenes):
        return Ruling(None, f"a reply was hard to hear; {ruling.reason}")
    return ruling


def _read(statement: str, scenes: Sequence[Scene], is_wanted: bool) -> Ruling:
    if family(scenes[0].data.language) != LANGUAGE:
        return Ruling(None, NO_MODEL)
    if not (demands := demands_in(statement)):
        example = '"offers another time" or "never promises a refund"'
        return Ruling(None, f"{NO_MODEL}, or name a thing that is said, such as {example}")
    if not (reader := load_reader()):
        return Ruling(None, NO_MODEL)
    exchanges = [Exchange(one.step.text, one.reply.text) for one in scenes if one.heard]
    return rule_on(demands, exchanges, reader, is_wanted)
