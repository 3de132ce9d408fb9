# A caller on a bad line who then says nothing. The agent should let the noise pass,
# ask whether anyone is there, and carry on. This passes against demo:clinic.
greeting:
  expect: {says: automated assistant}
turns:
  - noise: line
    id: crackle
    reply_timeout_ms: 500
    expect: {stays_silent: true}
  - silence_ms: 3000
    id: silence
    expect: {says: still there, hangs_up: false}
  - say: Sorry, I am back. What is your address?
    id: address
    expect: {says: next to the library}
