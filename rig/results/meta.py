"""The fields of a turn's `meta` that mean the same on every stack."""

AGENT_TEXT, CALLER_TEXT, TOOLS = "agent_text", "caller_text", "tools"
# All that the agent set out to say, where it has since cut its text down to what it did say.
INTENDED_TEXT = "intended_text"
# Of one call of a tool, where its result is known.
RESULT, SUCCEEDED = "result", "succeeded"
# The agent's text is only its platform's own transcript, so it proves nothing of the audio.
TEXT_IS_HEARD = "text_is_heard"
# The keys that the agent pressed, and whom it handed the call to.
PRESSED, TRANSFER = "pressed", "transfer"
# The other bot that took over, which is no transfer.
HANDOFF = "handoff"
# A value of `state`.
ON_HOLD = "on_hold"
# Where the wait for an answer went, by the agent's own clock.
STAGES_MS = "stages_ms"
# All that follows the end of the turn, for an agent that does not tell its parts.
THINKING = "thinking"
UNEXPLAINED = "unexplained"
# In the order in which an agent goes through them.
STAGES = ("endpointing", "stt", THINKING, "llm", "tools", "tts")
