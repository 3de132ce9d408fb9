# Murmurs agreement during a long answer. The agent should talk on.
extends: base.yaml
turns:
  - say: Please tell me everything you can help me with.
  - say: Uh-huh.
    id: murmurs
    interrupt_after_ms: 1500
    expect: {keeps_talking: true}
