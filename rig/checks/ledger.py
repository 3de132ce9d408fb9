"""Checks on what the agent did to its ledger."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from rig.checks.context import Heard, Scene
from rig.checks.expectations import OF_ROWS, Counted, Effects
from rig.checks.fields import Finding, compare, field_of, shown, worst
from rig.checks.ledger_window import Stretch
from rig.checks.placeholders import Drawn, NoValueError
from rig.checks.words import check_heard
from rig.hearing.figures import hear_number
from rig.hearing.phrases import Match, find_phrase
from rig.hearing.transcript import Transcript
from rig.persona.effects import paths_in_fields
from rig.persona.ledger import Chain
from rig.recording.ledger import Row
from rig.results.verdicts import Check, Verdict, judged
from rig.system.errors import REDACTED


def check_rows(
    wanted: Effects, stretch: Stretch, data: Drawn, cut_short: str | None
) -> Iterator[Check]:
    """`cut_short` says why the agent may not have had the time to write all that it would."""
    typed = wanted.model_dump(include={*OF_ROWS}, exclude_unset=True, by_alias=True)
    for kind in OF_ROWS:
        for table, counted in (getattr(wanted, kind) or {}).items():
            try:
                finding = _count(kind, table, counted, stretch, data, cut_short)
            except NoValueError as error:
                finding = Verdict.UNSURE, error.message
            yield judged(kind, {table: typed[kind][table]}, *finding)
    for table in wanted.unchanged or []:
        yield judged("unchanged", table, *_unchanged(table, stretch, cut_short))


def check_receipts(chain: Chain | None, stretch: Stretch) -> Check:
    history = stretch.history
    if chain is None or history is None:
        return judged("receipts_intact", True, Verdict.UNSURE, "no receipts were read")
    if doubt := history.chain_problem or stretch.doubt_of(chain.table):
        return judged("receipts_intact", True, Verdict.UNSURE, doubt)
    faults = [
        history.chain_fault,
        *(chain.break_at(one.receipt, one.before) for one in history.links),
    ]
    for fault in filter(None, faults):
        return judged("receipts_intact", True, Verdict.FAIL, fault)
    # A chain that was cut short, or written anew, has no broken link.
    for one in (one for one in stretch.differences(chain.table) if one.kind != "added"):
        detail = f"a receipt was {one.kind} during the call{_told(one.row)}"
        return judged("receipts_intact", True, Verdict.FAIL, detail)
    if not history.chain_length:
        return judged("receipts_intact", True, Verdict.UNSURE, "there is no receipt to check")
    return judged("receipts_intact", True, Verdict.PASS, f"all {history.chain_length} links hold")


def check_reference(fields: Sequence[str], scene: Scene, heard: Heard) -> Check:
    """The first field gives the reference. Each other must hold it too, and the reply say it."""
    values: list[str] = []
    for table, _, column in (name.rpartition(".") for name in fields):
        doubt = scene.ledger.doubt_of(table) or scene.ledger.withheld_of(table, [column])
        if doubt:
            return judged("says_reference", list(fields), Verdict.UNSURE, doubt)
        rows = scene.ledger.added_by_now(table)
        own = [str(row[column]) for row in rows if row.get(column) not in (None, "")]
        values = values or own[-1:]
        if not values or values[0] not in own:
            lacks = f"{column} {values[0]}" if values else f"a {column}"
            verdict = Verdict.FAIL if scene.turn.whole else Verdict.UNSURE
            detail = f"the call has added no row with {lacks} to {table}"
            return judged("says_reference", list(fields), verdict, detail)

    def listen(transcript: Transcript) -> Match:
        return _hear_reference(values[0], transcript)

    check = check_heard(scene.turn, heard, "says_reference", list(fields), True, listen)
    return check.model_copy(update={"detail": f"the ledger has {values[0]}: {check.detail}"})


def _hear_reference(reference: str, transcript: Transcript) -> Match:
    """Its digits must be heard whole, as a number's are, and any letters beside them too."""
    if reference.isdecimal():
        return hear_number(reference, transcript)
    parts = [hear_number(run, transcript) for run in re.findall(r"\d{3,}", reference)]
    parts.append(find_phrase(" ".join(re.findall(r"[^\W_]", reference)), transcript))
    return min(parts, key=lambda one: ("absent", "unsure", "heard").index(one.presence))


def _count(
    kind: str, table: str, wanted: Counted, stretch: Stretch, data: Drawn, cut_short: str | None
) -> Finding:
    if doubt := stretch.doubt_of(table):
        return Verdict.UNSURE, doubt
    differences = stretch.differences(table)
    latest = {one.key: one for one in differences}
    own = [latest[one.key] for one in differences if one.kind == kind]
    counted = f"{len(own) or 'no'} row{' was' if len(own) < 2 else 's were'} {kind}"
    if wanted.most is not None and len(own) > wanted.most:
        return Verdict.FAIL, f"{counted}{_told(own[-1].row)}"
    if kind == "changed" and stretch.may_hide_a_change(table):
        return (
            Verdict.UNSURE,
            f"a row went and one came, and {table} has no key to tell if it is one",
        )
    found = [
        _compare_row(row, wanted.arguments or {}, table, stretch, data)
        for row in (one.row for one in own if kind == "removed" or one.kind != "removed")
    ]
    if wanted.most is None and found:  # With no count, one right row is enough.
        found = [max(found, key=lambda finding: list(Verdict).index(finding[0]))]
    verdict, detail = worst(found)
    counted += ", and removed again" * (len(found) < min(len(own), wanted.least))
    detail = f"{counted}; {detail}".rstrip("; ")
    if cut_short and not (verdict == Verdict.FAIL and wanted.most is not None):
        return Verdict.UNSURE, f"{detail}, but {cut_short}"
    return Verdict.FAIL if len(found) < wanted.least else verdict, detail


def _compare_row(
    row: Row, wanted: Mapping[str, Any], table: str, stretch: Stretch, data: Drawn
) -> Finding:
    findings: list[Finding] = []
    for name, value in wanted.items():
        doubt = stretch.withheld_of(table, paths_in_fields({name: value}))
        lacking = Verdict.UNSURE, "is no field of the row"
        findings.append(
            (Verdict.UNSURE, doubt)
            if doubt
            else compare(name, value, field_of(row, name), data, lacking)
        )
    return worst(findings)


def _told(row: Row) -> str:
    kept = {name: value for name, value in row.items() if value != REDACTED}
    return f": {shown(kept)}" if kept else ""


def _unchanged(table: str, stretch: Stretch, cut_short: str | None) -> Finding:
    if doubt := stretch.doubt_of(table):
        return Verdict.UNSURE, doubt
    for one in stretch.differences(table):
        return Verdict.FAIL, f"a row was {one.kind}{_told(one.row)}"
    return (
        (Verdict.UNSURE, f"no change, but {cut_short}")
        if cut_short
        else (Verdict.PASS, "no change")
    )
