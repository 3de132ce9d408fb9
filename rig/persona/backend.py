"""A persona's `backend`: where the rig stands between the agent and it."""

import re
from typing import Annotated, Literal, Self, cast

from pydantic import AfterValidator, JsonValue, PlainSerializer, model_validator

from rig.checks.backend_faults import RequestPattern
from rig.checks.values import MistakeError, Section
from rig.system.secrets import written_down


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
