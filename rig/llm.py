"""A language model behind an OpenAI-compatible address."""

import json
import os
import re
import time
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, TypeVar

import httpx
from pydantic import BaseModel, ValidationError

from rig.errors import RigError
from rig.secrecy import without_secrets
from rig.transports.access import Access
from rig.transports.address import Address, is_url
from rig.transports.signalling import quiet_log

ANSWER_WITHIN_S = 60.0
# Before each further try, unless the server asks for another wait.
RETRY_WAITS_S = (1.0, 2.0, 4.0)
LONGEST_WAIT_S = 20.0
# Enough for a reason and a verdict, and an end to a model that runs on.
MOST_TOKENS = 400

_Shape = TypeVar("_Shape", bound=BaseModel)


class NoAnswerError(RigError):
    """The model gave nothing usable. That makes a check unsure, and is no error of the call."""


class Llm:
    def __init__(self, url: str, model: str | None = None) -> None:
        if not is_url(url, ("http", "https")):
            raise RigError(
                f'--llm "{without_secrets(url)}" is not an address',
                "Write it as http://localhost:8080/v1.",
            )
        key = os.environ.get("RIG_LLM_KEY", "").strip()
        access = Access({"Authorization": f"Bearer {key}"} if key else {})
        self.url = url
        self._address, self._model = Address("llm", url, url, access), model
        self._is_picky = False
        # Made here, since loading certificates would hold up a call that is under way.
        self._client = httpx.Client(
            headers=dict(access.headers), trust_env=not self._address.is_loopback
        )

    def __reduce__(self) -> tuple[type["Llm"], tuple[str, str]]:
        """Another process makes its own client, with the key of its own environment."""
        return Llm, (self.url, self.model)

    def __str__(self) -> str:
        return str(self._address)

    @cached_property
    def model(self) -> str:
        """The one that was named, or the only one that the server has."""
        if self._model:
            return self._model
        try:
            names = [one["id"] for one in self._request("GET", "models").json()["data"]]
        except (NoAnswerError, ValueError, KeyError, TypeError):
            names = []
        if len(names) > 1:
            raise RigError(
                f"{self} has {len(names)} models, such as {names[0]}", "Name one with --llm-model."
            )
        return str(names[0]) if names else "default"

    def ask(self, task: str, data: Mapping[str, object], shape: type[_Shape]) -> _Shape:
        """The task alone instructs. The data goes apart from it, as JSON that it cannot escape."""
        schema = shape.model_json_schema() | {"additionalProperties": False}
        messages = [
            {"role": "system", "content": task},
            {"role": "user", "content": json.dumps(data, ensure_ascii=False)},
        ]
        form = {
            "type": "json_schema",
            "json_schema": {"name": "answer", "strict": True, "schema": schema},
        }
        text = self.chat(messages, MOST_TOKENS, temperature=0, response_format=form)
        try:
            return shape.model_validate_json(re.sub(r"^\s*```(json)?|```\s*$", "", text))
        except ValidationError:
            raise self._malformed(text) from None

    def chat(self, messages: Sequence[Mapping[str, str]], most_tokens: int, **more: object) -> str:
        """The next message, less any thinking aloud. By default the server picks the sampling."""
        body = {"model": self.model, "messages": messages}
        extras = {} if self._is_picky else {"max_tokens": most_tokens, **more}
        reply = self._post(body | extras)
        if reply.status_code in (400, 422) and extras:  # Some models take none of these.
            self._is_picky, reply = True, self._post(body)
        if not reply.is_success:
            hint = " Set RIG_LLM_KEY." * (reply.status_code == 401)
            raise NoAnswerError(
                f"{self} answered HTTP {reply.status_code}: {self._quote(reply.text)}{hint}"
            )
        try:
            text = reply.json()["choices"][0]["message"]["content"]
            return re.sub(r"(?s)^\s*<think>.*?</think>", "", text)
        except (ValueError, LookupError, TypeError):
            raise self._malformed(reply.text) from None

    def _malformed(self, text: str) -> NoAnswerError:
        return NoAnswerError(f"the model's answer is malformed: {self._quote(text)}")

    def _post(self, body: Mapping[str, object]) -> httpx.Response:
        for wait_s in RETRY_WAITS_S:
            reply = self._request("POST", "chat/completions", json=body)
            if reply.status_code != 429 and reply.status_code < 500:
                return reply
            asked = reply.headers.get("retry-after", "")
            time.sleep(min(LONGEST_WAIT_S, int(asked)) if asked.isdecimal() else wait_s)
        return self._request("POST", "chat/completions", json=body)

    def _request(self, method: str, path: str, **body: Any) -> httpx.Response:
        parts = self._address.parts
        root = (
            parts.path.rstrip("/").removesuffix("/chat/completions")
            if parts.path.strip("/")
            else "/v1"
        )
        url = parts._replace(path=f"{root}/{path}").geturl()
        try:
            with quiet_log(self._address):
                return self._client.request(method, url, timeout=ANSWER_WITHIN_S, **body)
        except httpx.TimeoutException:
            raise NoAnswerError(f"{self} did not answer within {ANSWER_WITHIN_S:g} s") from None
        except httpx.HTTPError as error:
            raise NoAnswerError(f"{self} cannot be reached: {self._quote(str(error))}") from None

    def _quote(self, text: str) -> str:
        return self._address.secrets.quote(text)
