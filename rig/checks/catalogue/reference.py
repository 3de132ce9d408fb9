"""The check that the agent says the reference that it wrote down."""

from functools import partial

from rig.checks.context import Scene
from rig.checks.declaration import Decision, Form, Trait, Value, check
from rig.checks.presence import must_be_heard
from rig.checks.values import Texts
from rig.hearing.match import Match
from rig.hearing.search.figures import hear_number
from rig.hearing.search.phrases import hear_code
from rig.hearing.transcript import Transcript
from rig.results.verdicts import Verdict

_TRAITS = Trait.NEEDS_LEDGER | Trait.NEEDS_WORDS | Trait.NEEDS_REPLY | Trait.ONE_FOR_ALL


@check("says_reference", Value(Form.NAMES, Texts), _TRAITS)
def says_reference(fields: list[str], scene: Scene) -> Decision:
    """The reply says this `TABLE.FIELD` of the newest row, and each other one listed holds it."""
    values: list[str] = []
    for table, _, column in (name.rpartition(".") for name in fields):
        doubt = scene.ledger.doubt_of(table) or scene.ledger.withheld_of(table, [column])
        if doubt:
            return Decision(Verdict.UNSURE, doubt)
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
