"""What a persona says of the agent's surroundings: the `line`, its `ledger` and its `backend`."""

import re
from typing import Annotated, Any, Literal, Self, cast

from pydantic import AfterValidator, Field, JsonValue, PlainSerializer, model_validator

from rig.checks.ledger import Chain
from rig.checks.values import MistakeError, RequestPattern, Section, Texts, Words
from rig.system.errors import nearest
from rig.system.secrets import written_down

PRESETS: dict[str, dict[str, Any]] = {
    "clean": {},
    "phone": {"codec": "pcmu", "low_cut_hz": 300, "muffle_hz": 3400, "noise": "line", "snr_db": 35},
    "mobile": {
        "codec": "g722",
        "noise": "babble",
        "snr_db": 25,
        "loss_percent": 2,
        "jitter_ms": 20,
    },
    "street": {
        "codec": "opus",
        "noise": "traffic",
        "snr_db": 10,
        "loss_percent": 1,
        "jitter_ms": 10,
    },
}
# Stands for the name that the agent is given for one call.
CALL_UUID = "call_uuid"


class Line(Section):
    """A preset, with any of its values changed."""

    preset: str = "clean"
    codec: Literal["opus", "g722", "pcmu", "pcma"] | None = None
    """For both directions. By default the agent picks."""
    noise: Words | None = None
    """A shipped noise or a file, looped under the whole call."""
    snr_db: Annotated[float, Field(ge=-10, le=60)] = 15
    gain_db: Annotated[float, Field(ge=-60, le=20)] = 0
    low_cut_hz: Annotated[float, Field(ge=20, le=2000)] | None = None
    muffle_hz: Annotated[float, Field(ge=200, le=8000)] | None = None
    loss_percent: Annotated[float, Field(ge=0, le=50)] = 0
    loss_burst_ms: Annotated[float, Field(ge=20, le=5000)] = 100
    """The mean length of a loss."""
    jitter_ms: Annotated[float, Field(ge=0, le=500)] = 0
    """Each packet is held back by up to twice this, so some change places."""

    @model_validator(mode="before")
    @classmethod
    def _fill_from_preset(cls, given: Any) -> Any:
        given = {"preset": given} if isinstance(given, str) else given
        if not isinstance(given, dict):
            return given
        preset = str(given.get("preset", "clean"))
        if preset not in PRESETS:
            raise MistakeError(f'names no line: "{preset}"', nearest(preset, PRESETS), "preset")
        filled = PRESETS[preset] | given
        if "snr_db" in given and "noise" not in filled:
            raise MistakeError(
                "has no noise to apply to", 'Add one, such as "noise: babble".', "snr_db"
            )
        return filled

    def __str__(self) -> str:
        """`phone`, or `phone, snr_db 10`."""
        preset = Line(preset=self.preset)
        changes = [
            f"{key} {value:g}" if isinstance(value, float) else f"{key} {value}"
            for key, value in self
            if value != getattr(preset, key)
        ]
        return ", ".join([self.preset, *changes])


class Ledger(Section):
    url: Annotated[Words, PlainSerializer(written_down)]
    """An SQLAlchemy URL, or an address whose GET gives `{"TABLE": [{...}]}`."""
    tables: Texts
    """Tables or views, as `name` or `schema.name`."""
    where: dict[str, Words] = {}
    """Only rows with these values are read, in each table that has the column."""
    settle_ms: Annotated[float, Field(ge=0, le=60_000)] = 2000
    """The wait for a late write: after the call, and around a turn that checks rows."""
    receipts: Chain | None = None
    keep: Texts | None = None
    """More fields to store, as `TABLE.FIELD` or `TABLE.*`."""

    @model_validator(mode="after")
    def _keeps_of_its_tables(self) -> Self:
        for table, field in self.kept_fields:
            if not (table and field):
                hint = "Write TABLE.FIELD, or TABLE.* for all its fields."
                raise MistakeError(f'has no table and field in "{table or field}"', hint, "keep")
            if table not in self.all_tables:
                message = f'names "{table}", which is not in ledger.tables'
                raise MistakeError(message, nearest(table, self.all_tables), "keep")
        return self

    @property
    def kept_fields(self) -> list[tuple[str, str]]:
        """Each with its table."""
        return [name.rpartition(".")[::2] for name in self.keep or []]

    @property
    def all_tables(self) -> list[str]:
        of_receipts = [self.receipts.table] if self.receipts else []
        return list(dict.fromkeys(self.tables + of_receipts))

    @property
    def tells_calls_apart(self) -> bool:
        return any(f"{{{CALL_UUID}}}" in value for value in self.where.values())


def host_and_port(text: str) -> str:
    has_variable = re.search(r"\$\{\w+\}", text)
    found = re.fullmatch(r"[\w.-]+:(\d{1,5})", text)
    if not (has_variable or (found and 0 < int(found[1]) < 2**16)):
        raise MistakeError(f'is no host and port: "{text}"', 'Write it as "127.0.0.1:8099".')
    return text


class Backend(Section):
    listen: Annotated[str, AfterValidator(host_and_port)]
    forward: Annotated[str, PlainSerializer(written_down)] | None = None
    replies: dict[RequestPattern, JsonValue] = {}
    """The body with which the rig answers a request itself, or its `status` and its `body`."""
    keep: Literal["bodies"] | None = None

    @model_validator(mode="after")
    def _has_answers(self) -> Self:
        if not (self.forward or self.replies):
            raise MistakeError(
                "is missing", "Add it, or answer the requests under replies.", "forward"
            )
        for request in self.replies:
            if not 200 <= self.reply(request)[0] < 600:
                raise MistakeError(
                    "has no usable status", "Write one such as 409.", "replies", request
                )
        return self

    def reply(self, request: str) -> tuple[int, JsonValue]:
        match self.replies[request]:
            case {"status": int(status), **rest} if rest.keys() <= {"body"}:
                return status, cast(JsonValue, rest.get("body"))
            case body:
                return 200, body
