# Lets the agent's voice come back to it, as a speakerphone does. It should not answer that.
extends: base.yaml
turns:
  - say: Please tell me everything you can help me with.
    id: echoes
    echo_db: -15
    expect: {ignores_echo: true}
