"""An agent that plays its role on a language model, and remembers the conversation."""

import re

from rig.demo.mind import Mind, Reply
from rig.system import progress
from rig.system.llm import Llm, NoAnswerError

# About fifteen seconds of speech.
MOST_TOKENS = 50


class Modelled(Mind):
    still_there = Reply("still_there", "Hello?")
    # Each hearing takes the cores from the model.
    hopeful_ms = 500

    def __init__(self, llm: Llm, instructions: str) -> None:
        self._llm, self._messages = llm, [{"role": "system", "content": instructions}]

    def greeting(self) -> Reply:
        return Reply("greeting", "Hello.")

    def answer(self, heard: str) -> Reply:
        """With no answer from the model it hangs up, or a line of ours would pass for its own."""
        self._messages.append({"role": "user", "content": heard})
        try:
            text = _for_speech(self._llm.chat(self._messages, MOST_TOKENS))
        except NoAnswerError as error:
            progress.note(error.message)
            return Reply("error", "Error.", hangs_up=True, fields={"error": error.message})
        self._messages.append({"role": "assistant", "content": text})
        return Reply("model", text)


def _for_speech(text: str) -> str:
    """Without markup, or a last sentence that the limit cut short."""
    plain = " ".join(re.sub(r"(?m)^\s*(\d+\.|-) |[*#`_]", " ", text).split())
    if not any(map(str.isalnum, plain)):
        raise NoAnswerError("the model's answer holds no words")
    whole = re.match(r".*\w.*[.?!](?= |$)", plain)
    return whole[0] if whole else plain
