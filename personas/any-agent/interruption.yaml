# Cuts into a long answer. The agent should stop, hear all of it, and answer afresh.
extends: base.yaml
turns:
  - say: Please tell me everything you can help me with.
  - say: Excuse me, sorry, can I speak to a person?
    id: cuts-in
    interrupt_after_ms: 1500
    expect: {yields_within_ms: 2000, hears: excuse me}
