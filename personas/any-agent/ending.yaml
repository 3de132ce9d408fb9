# Thanks the agent, which should not end the call, and then says goodbye, which should.
extends: base.yaml
turns:
  - say: Thank you very much.
    id: thanks
    expect: {hangs_up: false}
  - say: That is all, goodbye.
    id: goodbye
    expect: {hangs_up: true}
