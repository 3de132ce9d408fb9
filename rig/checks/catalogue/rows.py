"""Checks on what the agent did to its ledger, and on whether it says what it wrote there."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from rig.checks.context import Deeds, Scene
from rig.checks.declaration import Decision, Form, Trait, Value, check, fails, passes, unsure
from rig.checks.evaluation import must_be_heard
from rig.checks.fields import compare, field_of, paths_in_fields, shown, worst
from rig.checks.values import COUNTS, TRUE, Counted, Texts
from rig.hearing.search.figures import hear_number
from rig.hearing.search.phrases import hear_code
from rig.hearing.transcript import Transcript
from rig.hearing.words import Match
from rig.recording.ledger import Row
from rig.results import Verdict
from rig.system.errors import REDACTED

_TRAITS = Trait.OF_DEEDS | Trait.NEEDS_LEDGER
_OF_COUNTS = _TRAITS | Trait.OF_A_REPLY | Trait.ADDS_UP
_OF_REFERENCE = Trait.NEEDS_LEDGER | Trait.NEEDS_WORDS | Trait.NEEDS_REPLY | Trait.ONE_FOR_ALL


@check("added", COUNTS, _OF_COUNTS)
def added(rows: tuple[str, Counted], deeds: Deeds) -> Decision:
    """So many rows were added to each table of the ledger, with these values."""
    return _count("added", *rows, deeds)


@check("changed", COUNTS, _OF_COUNTS)
def changed(rows: tuple[str, Counted], deeds: Deeds) -> Decision:
    """So many rows were changed."""
    return _count("changed", *rows, deeds)


@check("removed", COUNTS, _OF_COUNTS)
def removed(rows: tuple[str, Counted], deeds: Deeds) -> Decision:
    """So many rows were removed."""
    return _count("removed", *rows, deeds)


@check("unchanged", Value(Form.NAMES, Texts), _TRAITS | Trait.PROHIBITION)
def unchanged(table: str, deeds: Deeds) -> Decision:
    """No row of these tables was added, changed or removed."""
    doubt = deeds.ledger.doubt_of(table)
    if doubt:
        return unsure(doubt)
    differences = deeds.ledger.differences(table)
    if differences:
        first = differences[0]
        return fails(f"a row was {first.kind}{_told(first.row)}")
    if deeds.cut_short:
        return unsure(f"no change, but {deeds.cut_short}")
    return passes("no change")


@check("receipts_intact", TRUE, Trait.OF_DEEDS | Trait.OUTCOME_ONLY)
def receipts_intact(_: bool, deeds: Deeds) -> Decision:
    """Under `outcome`: the ledger's hash chain of receipts holds."""
    chain, stretch, history = deeds.chain, deeds.ledger, deeds.ledger.history
    if chain is None or history is None:
        return unsure("no receipts were read")
    if doubt := history.chain_problem or stretch.doubt_of(chain.table):
        return unsure(doubt)
    breaks = [chain.break_at(link.receipt, link.before) for link in history.links]
    fault = history.chain_fault or next(filter(None, breaks), None)
    if fault:
        return fails(fault)
    # A chain that was cut short, or written anew, has no broken link.
    for change in stretch.differences(chain.table):
        if change.kind != "added":
            detail = f"a receipt was {change.kind} during the call{_told(change.row)}"
            return fails(detail)
    if not history.chain_length:
        return unsure("there is no receipt to check")
    return passes(f"all {history.chain_length} links hold")


def _count(kind: str, table: str, wanted: Counted, deeds: Deeds) -> Decision:
    stretch, cut_short = deeds.ledger, deeds.cut_short
    if doubt := stretch.doubt_of(table):
        return unsure(doubt)
    differences = stretch.differences(table)
    latest = {difference.key: difference for difference in differences}
    own = [latest[difference.key] for difference in differences if difference.kind == kind]
    counted = f"{len(own) or 'no'} row{' was' if len(own) < 2 else 's were'} {kind}"
    if wanted.most is not None and len(own) > wanted.most:
        return fails(f"{counted}{_told(own[-1].row)}")
    if kind == "changed" and stretch.may_hide_a_change(table):
        return unsure(f"a row went and one came, and {table} has no key to tell if it is one")
    rows = [change.row for change in own if kind == "removed" or change.kind != "removed"]
    found = [_compare_row(row, wanted.arguments or {}, table, deeds) for row in rows]
    if wanted.most is None and found:  # With no count, one right row is enough.
        found = [max(found, key=lambda check: check.verdict.rank)]
    verdict, detail, *_ = worst(found)
    if len(found) < min(len(own), wanted.least):
        counted += ", and removed again"
    detail = f"{counted}; {detail}".rstrip("; ")
    if cut_short and not (verdict == Verdict.FAIL and wanted.most is not None):
        return unsure(f"{detail}, but {cut_short}")
    return Decision(Verdict.FAIL if len(found) < wanted.least else verdict, detail)


def _compare_row(row: Row, wanted: Mapping[str, Any], table: str, deeds: Deeds) -> Decision:
    findings, lacking = [], unsure("is no field of the row")
    for name, value in wanted.items():
        doubt = deeds.ledger.withheld_of(table, paths_in_fields({name: value}))
        if doubt:
            findings.append(unsure(doubt))
        else:
            findings.append(compare(name, value, field_of(row, name), deeds.data, lacking))
    return worst(findings)


def _told(row: Row) -> str:
    kept = {name: value for name, value in row.items() if value != REDACTED}
    return f": {shown(kept)}" if kept else ""


@check("says_reference", Value(Form.NAMES, Texts), _OF_REFERENCE)
def says_reference(fields: list[str], scene: Scene) -> Decision:
    """The reply says this `TABLE.FIELD` of the newest row, and each other one listed holds it."""
    values: list[str] = []
    for table, _, column in (name.rpartition(".") for name in fields):
        doubt = scene.ledger.doubt_of(table) or scene.ledger.withheld_of(table, [column])
        if doubt:
            return unsure(doubt)
        rows = scene.ledger.added_by_now(table)
        own = [str(row[column]) for row in rows if row.get(column) not in (None, "")]
        values = values or own[-1:]
        if not values or values[0] not in own:
            lacks = f"{column} {values[0]}" if values else f"a {column}"
            verdict = Verdict.FAIL if scene.turn.whole else Verdict.UNSURE
            detail = f"the call has added no row with {lacks} to {table}"
            return Decision(verdict, detail)
    decision = must_be_heard(partial(_hear_reference, values[0]), scene)
    return decision._replace(detail=f"the ledger has {values[0]}: {decision.detail}")


def _hear_reference(reference: str, transcript: Transcript) -> Match:
    return (hear_number if reference.isdecimal() else hear_code)(reference, transcript)
