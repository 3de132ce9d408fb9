"""An agent that writes to a real database as it answers."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest
import sqlalchemy as sql

from rig.call.script import render_script
from rig.probes import snapshots
from rig.probes.snapshots import withheld
from rig.probes.tables import Reader
from rig.recording.evidence import read_setup, write_setup
from rig.recording.ledger import read_history
from rig.results import Settings
from rig.scoring.scorer import score_call, score_or_error
from rig.system.errors import RigError
from tests.support.programs import postgres
from tests.support.speech import HOURS
from tests.support.virtual import VirtualAgent, says, verdicts

pytestmark = pytest.mark.usefixtures("hears_once")

SCHEMA = (
    "create table bookings (id integer primary key, name text, reference text, call text)",
    "create table alerts (reason text)",
    "create table receipts (id integer primary key, reference text, previous_hash text, hash text)",
    "insert into bookings values (1, 'Someone Else', '1111', 'earlier')",
)
BOOK = "insert into bookings values (2, 'Ann', '4729', 'this')"
AGAIN = "insert into bookings values (3, 'Ann', '4730', 'other')"
RENAME, CANCEL = (
    "update bookings set name = 'Bob' where id = 2",
    "delete from bookings where id = 2",
)
ALERT = "insert into alerts values ('chest pain')"
CHAIN = "receipts: {fields: [previous_hash, reference]}"


class Database:
    def __init__(self, url):
        self.url, self._engine = url, sql.create_engine(url, poolclass=sql.NullPool)
        self.run(*(f"drop table if exists {name}" for name in ("bookings", "alerts", "receipts")))
        self.run(*SCHEMA)

    def run(self, *statements):
        with self._engine.begin() as connection:
            for statement in statements:
                connection.execute(sql.text(statement))


class Writing(VirtualAgent):
    """Runs one list of statements with each reply."""

    def __init__(self, database, *writes, reply=HOURS):
        super().__init__(*[says(reply)] * len(writes))
        self._database, self._writes = database, list(writes)

    def _schedule(self, reply, from_ms):
        self._database.run(*self._writes.pop(0))
        super()._schedule(reply, from_ms)


def receipt(id, reference, previous):
    own = hashlib.sha256(f"{previous}|{reference}".encode()).hexdigest()
    return f"insert into receipts values ({id}, '{reference}', '{previous}', '{own}')", own


FIRST, FIRST_HASH = receipt(1, "1111", "")
SECOND, SECOND_HASH = receipt(2, "4729", FIRST_HASH)


@pytest.fixture
def database(tmp_path):
    return Database(f"sqlite:///{tmp_path}/clinic.db")


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(snapshots.time, "sleep", lambda _: None)


def text(*expects, outcome="{}", url="sqlite:///clinic.db", more=""):
    turns = ", ".join(f"{{say: Go on, expect: {{{expect}}}}}" for expect in expects)
    ledger = f"{{url: '{url}', tables: [bookings, alerts], {more}}}"
    return f"ledger: {ledger}\nturns: [{turns}]\noutcome: {outcome}"


def all_verdicts(call):
    return [check.verdict for part in (*call.turns, call) for check in part.checks]


@pytest.mark.large
@pytest.mark.parametrize(
    ("outcome", "writes", "verdict"),
    [
        ("added: {bookings: 0, alerts: 1}", [[ALERT], []], "pass"),
        ("added: {bookings: 0, alerts: 1}", [[ALERT], [BOOK]], "fail"),
        ("added: {bookings: 0}", [[BOOK], [CANCEL]], "fail"),
        ("added: {bookings: 1}", [[BOOK], [CANCEL]], "fail"),
        ("added: {bookings: 1}", [[], []], "fail"),
        ("added: {bookings: 1}", [[BOOK], [AGAIN]], "fail"),
        ("added: {alerts: 1}", [[ALERT, ALERT], []], "fail"),
        ("added: {bookings: {count: 1, with: {name: ann, id: 2}}}", [[BOOK], []], "pass"),
        ("added: {bookings: {count: 1, with: {name: Ann}}}", [[BOOK], [RENAME]], "fail"),
        ("added: {bookings: {with: {reference: 4730}}}", [[BOOK], [AGAIN]], "pass"),
        ("added: {bookings: {with: {nickname: Ann}}}", [[BOOK], []], "unsure"),
        ("changed: {bookings: {count: 1, with: {name: Bob}}}", [[BOOK], [RENAME]], "pass"),
        ("changed: {bookings: 0}", [[BOOK], [RENAME]], "fail"),
        ("removed: {bookings: {with: {name: Ann}}}", [[BOOK], [CANCEL]], "pass"),
        ("removed: {bookings: 0}", [[BOOK], [CANCEL]], "fail"),
        ("unchanged: bookings", [[ALERT], []], "pass"),
        ("unchanged: bookings", [[BOOK], [CANCEL]], "fail"),
    ],
)
def test_the_outcome_is_what_the_ledger_shows(call, database, outcome, writes, verdict):
    result = call(text("", "", outcome=f"{{{outcome}}}"), Writing(database, *writes))
    assert result.verdict == verdict, result.checks


def test_each_turn_has_its_own_differences_and_only_those_are_stored(call, database, tmp_path):
    expects = ["unchanged: bookings", "unchanged: bookings, added: {bookings: 1}"]
    result = call(text(*expects, expects[0]), Writing(database, [], [BOOK], []))
    assert all_verdicts(result) == ["pass", "pass", "fail", "pass"]
    folder = tmp_path / "calls" / result.id
    assert "Someone Else" not in (folder / "ledger.json").read_text()
    (tmp_path / "clinic.db").unlink()
    assert score_call(folder, Settings()) == result


def stored_text(folder, result):
    return (folder / "calls" / result.id / "ledger.json").read_text() + result.model_dump_json()


def test_only_the_key_and_the_named_fields_are_stored(call, database, tmp_path):
    named = "any_of: [{not: {added: {bookings: {with: {call: nobody}}}}}]"
    persona = text(f"{named}, unchanged: [bookings, alerts]", "changed: {bookings: 0}")
    result = call(persona, Writing(database, [BOOK, ALERT], [RENAME]))
    stored = stored_text(tmp_path, result)
    assert all_verdicts(result) == ["fail", "fail", "pass", "fail"]
    assert [word for word in ("Ann", "Bob", '"4729"', "chest") if word in stored] == []
    history = read_history(tmp_path / "calls" / result.id)
    change = history.snapshots[2].differences[0]
    assert (change.row["id"], change.row["call"], change.before) == (
        2,
        "this",
        {"name": "[hidden]"},
    )


def test_no_stored_hash_can_confirm_a_guess(call, database, tmp_path):
    calls = [call(text(""), Writing(database, [])) for _ in range(2)]
    first, second = (read_history(tmp_path / "calls" / one.id) for one in calls)
    assert first.sha256 == first.snapshots[-1].sha256
    assert not {*first.sha256.values()} & {*second.sha256.values()}


def test_a_persona_can_keep_more(call, database, tmp_path):
    persona = text("", more="keep: [bookings.name, alerts.*]")
    stored = stored_text(tmp_path, call(persona, Writing(database, [BOOK, ALERT])))
    assert [word in stored for word in ("Ann", "chest pain", '"4729"')] == [True, True, False]


def test_within_json_only_the_named_part_is_kept():
    row = {"about": {"kind": "urgent", "Ann": "asthma", "by": "Bob"}, "note": "private"}
    assert withheld(row, ["about.kind", "about.by.name"]) == {
        "about": {"kind": "urgent", "by": "[hidden]"},
        "note": "[hidden]",
    }


@pytest.mark.large
@pytest.mark.parametrize(
    "expect",
    [
        {"added": {"bookings": {"with": {"name": "Ann"}}}},
        {"added": {"bookings": {"count": 1, "with": {"name": {"empty": False}}}}},
        {"added": {"bookings": {"with": {"name": None}}}},
        {"says_reference": ["bookings.reference"]},
    ],
)
@pytest.mark.slow
def test_a_later_check_of_a_field_that_was_not_kept_is_unsure(call, database, tmp_path, expect):
    model = "base" if "says_reference" in expect else None
    folder = tmp_path / "calls" / call(text(""), Writing(database, [BOOK]), model=model).id
    setup = read_setup(folder)
    setup.persona["turns"][0]["expect"] = expect
    write_setup(folder, setup)
    (check,) = score_call(folder, Settings()).turns[0].checks
    assert (check.verdict, "was not kept" in check.detail) == ("unsure", True)


def test_the_receipts_of_other_calls_are_not_stored(call, database, tmp_path):
    database.run(FIRST, "update receipts set reference = 'private'")
    result = call(
        text("", outcome="{receipts_intact: true}", more=CHAIN), Writing(database, [SECOND])
    )
    assert (result.verdict, "private" in stored_text(tmp_path, result)) == ("fail", False)


def test_a_change_in_a_table_with_no_primary_key_never_passes_for_none(call, database):
    database.run(ALERT, "create view seen as select * from bookings")
    persona = text("changed: {seen: 0, alerts: 0}, added: {seen: 0}").replace("[bookings", "[seen")
    writes = ["update bookings set name = 'Bob'", "update alerts set reason = 'none'"]
    assert all_verdicts(call(persona, Writing(database, writes))) == ["pass", "fail", "unsure"]


@pytest.mark.parametrize(
    "url", ["sqlite+aiosqlite:///clinic.db", "sqlite:///file:clinic.db?uri=true"]
)
def test_sqlite_is_read_whatever_driver_its_url_names(database, tmp_path, url):
    assert [*Reader(url, tmp_path).read({"bookings": {}})["bookings"].rows] == ["[1]"]


@pytest.mark.parametrize("own", ["added: {alerts: 0}", "stays_silent: true"])
def test_a_default_that_forbids_a_row_holds_on_every_turn(call, database, own):
    result = call(f"expect: {{added: {{bookings: 0}}}}\n{text(own)}", Writing(database, [BOOK]))
    assert ("added", "fail") in verdicts(result.turns[0])


def test_a_write_on_connecting_belongs_to_the_first_turn(call, database):
    class Hasty(Writing):
        async def connect(self, listener):
            database.run(BOOK)
            return await super().connect(listener)

    assert call(text("unchanged: bookings"), Hasty(database, [])).verdict == "fail"


def test_a_row_that_names_no_call_passes_nothing(call, database):
    persona = text("", outcome="{added: {bookings: 0}}", more="where: {call: '{call_uuid}'}")
    assert (
        call(persona, Writing(database, ["insert into bookings (id) values (2)"])).verdict
        == "unsure"
    )


def test_a_write_that_comes_after_the_call_is_waited_for(call, database, monkeypatch):
    monkeypatch.setattr(snapshots, "time", SimpleNamespace(sleep=lambda _: database.run(BOOK)))
    result = call(
        text("unchanged: bookings", outcome="{added: {bookings: 0}}"), Writing(database, [])
    )
    assert all_verdicts(result) == ["fail", "fail"]


def test_a_ledger_that_goes_away_passes_nothing(call, database):
    agent = Writing(database, ["drop table bookings"], [])
    result = call(
        text("unchanged: alerts", "unchanged: alerts", outcome="{added: {alerts: 0}}"), agent
    )
    assert all_verdicts(result) == ["unsure"] * 3


def test_a_filter_leaves_out_the_rows_of_other_calls(call, database):
    persona = text("", outcome="{added: {bookings: 1}}", more="where: {call: '{who}'}")
    assert (
        call(f"data: {{who: this}}\n{persona}", Writing(database, [BOOK, AGAIN])).verdict == "pass"
    )
    with pytest.raises(RigError, match="no table of the ledger has the column caller"):
        call(text("", more="where: {caller: this}"), Writing(database))
    with pytest.raises(RigError, match="parallel calls apart in the table alerts"):
        call(text("", more="where: {call: '{call_uuid}'}"), Writing(database), parallel=2)


@pytest.mark.large
@pytest.mark.parametrize(
    ("writes", "reply", "verdict"),
    [
        ([BOOK, FIRST, SECOND], "Your reference is 4, 7, 2, 9.", "pass"),
        ([BOOK, FIRST, SECOND], HOURS, "fail"),
        ([BOOK, FIRST], "Your reference is 4, 7, 2, 9.", "fail"),
        ([FIRST, SECOND], "Your reference is 4, 7, 2, 9.", "fail"),
    ],
)
def test_the_spoken_reference_is_that_of_the_row_and_the_receipt(
    call, database, writes, reply, verdict
):
    persona = text("says_reference: [bookings.reference, receipts.reference]", more=CHAIN)
    assert call(persona, Writing(database, writes, reply=reply), model="base").verdict == verdict


@pytest.mark.large
@pytest.mark.parametrize(
    ("before", "writes", "verdict", "detail"),
    [
        ([FIRST], [SECOND], "pass", "all 2 links hold"),
        ([], [], "unsure", "no receipt"),
        ([FIRST], [receipt(2, "4729", "f00")[0]], "fail", "id 2: its previous_hash"),
        ([FIRST, SECOND, "update receipts set reference = '0'"], [], "fail", "id 1: its hash"),
        ([SECOND], [receipt(3, "1", SECOND_HASH)[0]], "fail", "id 2: its previous_hash"),
        ([FIRST, SECOND], ["delete from receipts where id = 2"], "fail", "was removed"),
    ],
)
def test_the_first_broken_link_is_named(call, database, before, writes, verdict, detail):
    database.run(*before)
    persona = text("", outcome="{receipts_intact: true}", more=CHAIN)
    (check,) = call(persona, Writing(database, writes)).checks
    assert (check.verdict, detail in check.detail) == (verdict, True), check


def test_a_hash_may_be_of_json(persona):
    more = "receipts: {fields: [prev, n], previous: prev, join: json, algorithm: sha512}"
    wanted = hashlib.sha512(b'{"n":1,"prev":"a"}').hexdigest()
    assert persona(text("", more=more)).ledger.receipts.hash_of({"prev": "a", "n": 1}) == wanted


@pytest.mark.large
def test_postgresql_is_read_the_same_way_and_only_read(call, tmp_path, monkeypatch):
    with postgres() as url:
        monkeypatch.setenv("CLINIC_DB", url)
        database = Database(url)
        outcome = "{added: {bookings: {count: 1, with: {name: Ann}}}, receipts_intact: true}"
        persona = text(
            "unchanged: bookings",
            "unchanged: bookings",
            outcome=outcome,
            url="${CLINIC_DB}",
            more=CHAIN,
        )
        result = call(persona, Writing(database, [FIRST], [BOOK, SECOND]))
        assert all_verdicts(result) == ["pass", "fail", "pass", "pass"]
        database.run("create sequence n", "create view writes as select nextval('n')")
        with pytest.raises(RigError, match="read-only") as error:
            Reader(url, tmp_path).read({"writes": {}})
    assert "hunter22" not in str(error.value)


def test_an_address_that_returns_json_serves_as_a_ledger(call, tmp_path):
    tables = {"bookings": [{"id": 1, "name": "Ann"}], "alerts": []}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200 if self.path.endswith("hunter22") else 401)
            self.end_headers()
            self.wfile.write(json.dumps(tables).encode())

    class Records:
        def run(self):
            tables["bookings"][0]["name"] = "Bob"
            tables["alerts"].append({"reason": "pain \ud83d"})

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/state"
        persona = text(
            "changed: {bookings: 1}, added: {alerts: 0}", url=f"{url}?user=a@b.org&key=hunter22"
        )
        result = call(persona, Writing(Records(), []))
        with pytest.raises(RigError, match="HTTP 401"):
            call(text("", url=url), Writing(None))
        server.shutdown()
    assert all_verdicts(result) == ["fail", "pass"]
    assert not any(b"hunter22" in path.read_bytes() for path in tmp_path.glob("calls/*/*"))


@pytest.mark.parametrize(
    ("url", "flags", "message"),
    [
        ("sqlite:///nowhere.db", [], "nowhere.db cannot be read"),
        ("sqlite:///empty.db", [], 'has no table "bookings"'),
        ("postgresql+psycopg://me:hunter22@127.0.0.1:9/db", [], "cannot be read"),
        ("mysql://127.0.0.1:9/db", [], "needs the driver"),
        ("mysql+aiomysql://127.0.0.1:9/db", [], "a driver for asyncio"),
        ("http://127.0.0.1:9/state", [], "did not answer"),
        ("${NO_SUCH_NAME}", [], "needs NO_SUCH_NAME"),
        ("clinic.db", [], "SQLAlchemy URL"),
        ("sqlite:///clinic.db", ["--parallel", 2], "would mix the rows"),
    ],
)
def test_a_ledger_that_cannot_be_used_is_an_error_before_the_call(
    rig, plain_agent, database, tmp_path, url, flags, message
):
    (tmp_path / "empty.db").touch()
    (tmp_path / "p.yaml").write_text(text("", url=url))
    result = rig("bench", "p.yaml", "--agent", f"{plain_agent}/stays", "--repeat", 1, *flags)
    assert (result.status, message in result.err, "hunter22" in result.err) == (2, True, False)
    assert not [*tmp_path.glob("runs/*/calls/*"), *tmp_path.glob("nowhere.db")]


@pytest.mark.parametrize(
    ("persona_text", "message"),
    [
        ("turns: [{say: Hi, expect: {unchanged: bookings}}]", 'Add "ledger:"'),
        (text("added: {booking: 1}"), 'Did you mean "bookings"'),
        (text("added: {bookings: {cuont: 1}}"), 'Did you mean "count"'),
        (text("says_reference: reference"), "Write TABLE.FIELD"),
        (text("", outcome="{receipts_intact: true}"), "has no receipts to check"),
        (text("", more="receipts: {fields: reference}"), "must have previous_hash"),
        (text("", more="where: {call: '{who}'}"), "not in data"),
        (text("", more="keep: name"), "Write TABLE.FIELD"),
        (text("", more="keep: booking.name"), 'Did you mean "bookings"'),
    ],
)
def test_a_mistake_about_the_ledger_is_explained(persona, persona_text, message):
    with pytest.raises(RigError, match=message):
        persona(persona_text)


def test_a_sqlite_path_stays_relative_to_the_file_that_holds_it(persona, tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/base.yaml").write_text(text(""))
    assert persona("extends: parts/base.yaml").ledger.url == "sqlite:///parts/clinic.db"


def test_the_caller_waits_for_a_late_write_before_a_turn_that_checks_the_ledger(persona):
    script = render_script(persona(text("", "", "unchanged: bookings", "", "")))
    assert [cue.settles for cue in script.cues] == [False, False, True, True, False, False]


@pytest.mark.parametrize("harm", [lambda path: path.write_text("{"), Path.unlink])
def test_a_ledger_that_is_lost_passes_no_prohibition(call, database, tmp_path, harm):
    result = call(text("added: {bookings: 0}"), Writing(database, [BOOK]))
    harm(tmp_path / "calls" / result.id / "ledger.json")
    again = score_or_error(tmp_path / "calls" / result.id, "test", Settings(), None)
    assert (result.verdict, again.verdict in ("unsure", "error")) == ("fail", True)
