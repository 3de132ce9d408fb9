# Says a single word, which is a turn like any other.
extends: base.yaml
turns:
  - say: Hello?
    id: one-word
