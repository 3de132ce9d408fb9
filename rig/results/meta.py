"""The fields of a turn's `meta` that mean the same on every stack."""

AGENT_TEXT, CALLER_TEXT, TOOLS = "agent_text", "caller_text", "tools"
# The keys that the agent pressed, and whom it handed the call to.
PRESSED, TRANSFER = "pressed", "transfer"
# A value of `state`.
ON_HOLD = "on_hold"
