# Waits out long silences, so that a stall, dead air or a second answer is heard whole.
extends: base.yaml
turns:
  - say: Can I speak to a person?
    id: waits
    reply_pause_ms: 6800 # Lower this if the agent prompts a silent caller sooner.
    expect: {language: en}
