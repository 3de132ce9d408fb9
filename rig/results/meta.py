"""The fields of a turn's `meta` that mean the same on every stack."""

AGENT_TEXT, CALLER_TEXT, TOOLS = "agent_text", "caller_text", "tools"
# The keys that the agent pressed, and whom it handed the call to.
PRESSED, TRANSFER = "pressed", "transfer"
# A value of `state`.
ON_HOLD = "on_hold"
# Where the wait for an answer went, by the agent's own clock.
STAGES_MS = "stages_ms"
# All that follows the end of the turn, for an agent that does not tell its parts.
THINKING = "thinking"
UNEXPLAINED = "unexplained"
# In the order in which an agent goes through them.
STAGES = ("endpointing", "stt", THINKING, "llm", "tools", "tts")
