# Pauses in the middle of a sentence. The agent should wait for the rest, and then answer.
extends: base.yaml
turns:
  - say: I would like to know [pause 1000] if I can speak to a person.
    id: pauses
