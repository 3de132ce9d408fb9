"""The agent's reply in a call by text, and whether its messages show that reply to be over."""

from collections.abc import Sequence

from rig.recording.evidence import Said
from rig.recording.json_values import fields_of
from rig.recording.messages import metadata, work_in
from rig.results import AGENT_TEXT

_STARTS, _ENDS = ("bot-llm-started", "response.created"), ("bot-llm-stopped", "response.done")


def reply_text(messages: Sequence[Said], stack: str) -> str:
    """Pipecat reports its model's text, and apart from that any fixed line that it will speak."""
    sent = [fields_of(message.text) for message in messages]
    written, fixed = "", list[tuple[int, str]]()
    for one in (one for one in sent if one.get("label") == "rtvi-ai"):
        data = fields_of(one.get("data"))
        if one.get("type") == "bot-llm-text":
            written += str(data.get("text") or "")
        elif one.get("type") == "bot-llm-stopped":
            written += " "
        elif one.get("type") == "bot-output" and data.get("spoken_status", "new") in ("new", None):
            fixed += [(len(written), str(data.get("text") or ""))] * (not data.get("spoken"))
    text = written
    for at, line in reversed(fixed):
        is_its_own = "".join(line.split()) in "".join(written.split())
        text = text if is_its_own else f"{text[:at]} {line} {text[at:]}"
    return " ".join((text.strip() or str(metadata(messages, stack).get(AGENT_TEXT) or "")).split())


def is_over(messages: Sequence[Said], stack: str) -> bool | None:
    """None where they do not say. A round of the model that called a tool leads to another."""
    is_done, has_tool, tools = None, False, set[object]()
    for message in messages:
        sent = fields_of(message.text)
        kind, work = str(sent.get("type")), work_in(message, stack)
        if kind in _STARTS:
            is_done, has_tool, tools = False, False, set()
        elif kind in _ENDS:
            is_done = not (has_tool or '"function_call"' in message.text)
        elif kind == "llm-function-call-stopped":
            tools.discard(fields_of(sent.get("data")).get("tool_call_id"))
            is_done = False if tools else None  # A tool need not run the model again.
        elif work.get("tool") and is_done is not None:  # With no model, it may never report an end.
            tools.add(fields_of(sent.get("data")).get("tool_call_id"))
            is_done, has_tool, tools = False, True, tools - {None}
        elif sent.get("is_final") is True:
            is_done = True
        elif "thinking" in work and "state" in sent:
            is_done = False if work["thinking"] else None
    return is_done
