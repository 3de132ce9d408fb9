# A call that each of the example bots passes.
greeting:
  expect: {says: automated assistant}
reply_timeout_ms: 20000 # The bots hear and speak on this machine's CPU.
turns:
  - say: When are you open?
    expect: {says: Monday to Friday}
  - say: That is all, goodbye.
    expect: {says: thank you, hangs_up: true}
