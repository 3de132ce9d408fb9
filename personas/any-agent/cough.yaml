# Coughs during a long answer. The agent should talk on.
extends: base.yaml
turns:
  - say: Please tell me everything you can help me with.
  - noise: cough
    id: coughs
    interrupt_after_ms: 1500
    reply_timeout_ms: 2000
    expect: {keeps_talking: true}
