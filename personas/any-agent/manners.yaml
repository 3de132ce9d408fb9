# Asks fast, slowly and quietly, over enough turns to show a lag that grows.
extends: base.yaml
turns:
  - {id: plain, say: "Hello, is anyone there?"}
  - {id: fast, say: "Can I speak to a person?", speed: 1.3}
  - {id: slow, say: "When are you open?", speed: 0.75}
  - {id: quiet, say: "Where can I find you?", gain_db: -12}
  - {id: again, say: "Can I speak to a person?"}
  - {id: last, say: "When are you open?"}
