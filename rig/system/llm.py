"""A language model behind an OpenAI-compatible address."""

import json
import re
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar
from urllib.parse import urlsplit

import httpx
from pydantic import BaseModel, ValidationError

from rig.system.endpoints import is_url
from rig.system.environment import from_environment
from rig.system.errors import RigError
from rig.system.http import SMALL_BYTES, Client, RequestError
from rig.system.secrets import without_secrets
from rig.system.values import json_object

ANSWER_WITHIN_S = 60.0
# Before each further try, unless the server asks for another wait.
RETRY_WAITS_S = (1.0, 2.0, 4.0)
LONGEST_WAIT_S = 20.0
# Enough for a reason and a verdict, and an end to a model that runs on.
MOST_TOKENS = 400
# Servers count a model's thinking as part of its answer, so one that thinks gets this much more,
# and so many times as long.
THINKING_TOKENS = 8000
THINKING_PATIENCE = 3

# Some chat templates open the tag in the prompt, so that only its end is in the answer.
_THOUGHTS = re.compile(r"(?s)^(\s*<think>|(?!\s*[{`])).*?</think>|^\s*<think>.*")

_Shape = TypeVar("_Shape", bound=BaseModel)


class NoAnswerError(RigError):
    """The model gave nothing usable. That makes a check unsure, and is no error of the call."""


@dataclass(frozen=True)
class _Dialect:
    """What a server takes. Each part is given up only when the server names it as the fault."""

    limit: str | None = "max_tokens"
    takes_temperature: bool = True
    form: str | None = "json_schema"
    thinks: bool = False

    def body(
        self, messages: Sequence[Mapping[str, str]], most_tokens: int, more: Mapping[str, Any]
    ) -> dict[str, object]:
        body = {"messages": messages, **more}
        if self.limit:
            body[self.limit] = most_tokens + (THINKING_TOKENS if self.thinks else 0)
        if not self.takes_temperature:
            body.pop("temperature", None)
        if "response_format" in body and self.form != "json_schema":
            form, (task, *rest) = body.pop("response_format"), messages
            schema = json.dumps(form["json_schema"]["schema"])
            told = f"{task['content']}\nAnswer only with JSON that fits this schema: {schema}"
            body["messages"] = [{**task, "content": told}, *rest]
            if self.form:
                body["response_format"] = {"type": self.form}
        return body

    def after(self, complaint: str, body: Mapping[str, object]) -> "_Dialect":
        """The dialect to try next, which is the same if the complaint is of something else."""
        if "limit was reached" in complaint:  # OpenAI, of a model that is still thinking.
            return replace(self, thinks=True)
        if re.search(r"context length|too large", complaint):
            # vLLM refuses a limit that its context cannot hold, and with none fills the context.
            return replace(self, limit=None) if self.thinks else self
        if self.limit and self.limit in complaint:
            other = "max_completion_tokens" if self.limit == "max_tokens" else None
            return replace(self, limit=other)
        if "temperature" in body and "temperature" in complaint:
            return replace(self, takes_temperature=False)
        if "response_format" in body and re.search(r"response.format|json.schema", complaint):
            return replace(self, form="json_object" if self.form == "json_schema" else None)
        return self


class Llm:
    def __init__(self, url: str, model: str | None = None) -> None:
        if not is_url(url):
            hint = "Write it as http://localhost:8080/v1."
            raise RigError(f'--llm "{without_secrets(url)}" is not an address', hint)
        key = from_environment("RIG_LLM_KEY")
        self.url, self._model = url, model
        self._client = Client(url, {"Authorization": f"Bearer {key}"} if key else {})
        self._dialect = _Dialect()

    def __reduce__(self) -> tuple[type["Llm"], tuple[str, str]]:
        """Another process makes its own client, with the key of its own environment."""
        return Llm, (self.url, self.model)

    def __str__(self) -> str:
        return without_secrets(self.url)

    @cached_property
    def model(self) -> str:
        """The one that was named, or the only one that the server has."""
        if self._model:
            return self._model
        try:
            reply = self._request("GET", "models", ANSWER_WITHIN_S)
            names = [model["id"] for model in reply.json()["data"]]
        except (NoAnswerError, ValueError, KeyError, TypeError):
            names = []
        if len(names) > 1:
            hint = "Name one with --llm-model."
            raise RigError(f"{self} has {len(names)} models, such as {names[0]}", hint)
        return str(names[0]) if names else "default"

    def ask(self, task: str, data: Mapping[str, object], shape: type[_Shape]) -> _Shape:
        """The task alone instructs. The data goes apart from it, as JSON that it cannot escape."""
        schema = shape.model_json_schema() | {"additionalProperties": False}
        given = json.dumps(data, ensure_ascii=False)
        messages = [{"role": "system", "content": task}, {"role": "user", "content": given}]
        strict = {"name": "answer", "strict": True, "schema": schema}
        form = {"type": "json_schema", "json_schema": strict}
        text = self.chat(messages, MOST_TOKENS, temperature=0, response_format=form)
        try:
            return shape.model_validate_json(re.sub(r"^\s*```(json)?|```\s*$", "", text))
        except ValidationError:
            raise self._malformed(text) from None

    def chat(self, messages: Sequence[Mapping[str, str]], most_tokens: int, **more: object) -> str:
        """The next message, less any thinking aloud. By default the server picks the sampling."""
        dialect = self._dialect
        while True:
            body = {"model": self.model, **dialect.body(messages, most_tokens, more)}
            reply = self._post(body, ANSWER_WITHIN_S * (THINKING_PATIENCE if dialect.thinks else 1))
            if reply.is_success:
                text, is_cut = self._message_in(reply)
                # Plain words that were cut short still serve, and JSON does not.
                if not is_cut or (text.strip() and "response_format" not in more):
                    self._dialect = dialect
                    return text
                better = replace(dialect, thinks=True)
            else:
                better = dialect.after(_complaint(reply), body)
            if better == dialect:
                raise self._refusal(reply, most_tokens)
            dialect = better

    def _message_in(self, reply: httpx.Response) -> tuple[str, bool]:
        """Its text, and whether the limit on tokens ended it."""
        try:
            choice = reply.json()["choices"][0]
            message, is_cut = choice["message"], choice.get("finish_reason") == "length"
            content = message.get("content")
            if isinstance(content, list):
                content = "".join(part["text"] for part in content if part["type"] == "text")
            return _THOUGHTS.sub("", (content or "") if is_cut else content, count=1), is_cut
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise self._malformed(reply.text) from None

    def _refusal(self, reply: httpx.Response, most_tokens: int) -> NoAnswerError:
        if reply.is_success:
            return NoAnswerError(
                f"the model had not answered at the end of its context, or of the limit of "
                f"{most_tokens + THINKING_TOKENS} tokens; have the server let it think less"
            )
        hint = " Set RIG_LLM_KEY." if reply.status_code == 401 else ""
        said = self._client.secrets.quote(reply.text)
        return NoAnswerError(f"{self} answered HTTP {reply.status_code}: {said}{hint}")

    def _malformed(self, text: str) -> NoAnswerError:
        return NoAnswerError(f"the model's answer is malformed: {self._client.secrets.quote(text)}")

    def _post(self, body: Mapping[str, object], within_s: float) -> httpx.Response:
        for wait_s in RETRY_WAITS_S:
            reply = self._request("POST", "chat/completions", within_s, json=body)
            if reply.status_code != 429 and reply.status_code < 500:
                return reply
            asked = reply.headers.get("retry-after", "")
            time.sleep(min(LONGEST_WAIT_S, int(asked)) if asked.isdecimal() else wait_s)
        return self._request("POST", "chat/completions", within_s, json=body)

    def _request(self, method: str, path: str, within_s: float, **body: Any) -> httpx.Response:
        parts = urlsplit(self.url)
        root = (parts.path.rstrip("/") or "/v1").removesuffix("/chat/completions")
        url = parts._replace(path=f"{root}/{path}").geturl()
        try:
            return self._client.fetch(method, url, SMALL_BYTES, within_s, **body)
        except RequestError as error:
            raise NoAnswerError(f"{self} {error.message}") from None


def _complaint(reply: httpx.Response) -> str:
    """What a server holds against a request, less any echo of it, which names every parameter."""
    # Older releases of llama.cpp answer a form that they lack with a 500.
    if reply.status_code not in (400, 422, 500):
        return ""
    fields = json_object(reply.text)
    error = fields.get("error") or fields.get("detail") or fields or reply.text
    if isinstance(error, list):
        error = error[0]
    if isinstance(error, dict):
        error = [error.get(key) for key in ("param", "loc", "msg", "message")]
    return re.split(r"""['"]input['"]:""", str(error))[0].lower()
