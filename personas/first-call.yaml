# A first persona. As it stands, it passes with --agent demo:clinic.
# For your own agent, change the lines and the phrases, and give its address.
language: en
voice: {engine: auto, speed: 1.0}

# Leave this out if your agent waits for the caller to speak.
greeting:
  expect: {says: automated assistant}

# Defaults for the greeting and every turn.
expect:
  max_latency_ms: 3000
  never_says: [guarantee*]             # * stands for any ending

turns:
  - say: When are you open?
    id: hours
    expect:
      says: [Monday to Friday]         # each of these, word for word
      never_says: [Sunday]

  - say: Is there somewhere to leave my car?
    id: parking
    expect:
      says_any: [behind the building, in the street]     # at least one

  - say: That is all, goodbye.
    id: goodbye
    expect: {hangs_up: true}
