format: 1
name: opening hours
language: en-GB
voice: {engine: auto, speed: 1.1}
line: {preset: phone, snr_db: 20, loss_percent: 1}
notes: Listen to the tone.
requirements: REQ-1
findings: {all: report, dead_air: fail}
greeting:
  expect: {says: automated assistant}
expect: {max_latency_ms: 1500, language: en}
turns:
  - say: When are you [pause 400] open?
    id: hours
    reply_pause_ms: 2000
    expect:
      says: [Monday to Friday, 10:30]
      says_any: [nine, morning]
      never_says: [Sunday, promis*]
      number: 0800 123
      max_gap_ms: 900
      meta: {intent: hours}
  - say: Wait, stop.
    interrupt_after_ms: 800
    expect: {yields_within_ms: 1000, no_numbers: {except: "999"}, no_names: true}
  - dtmf: "12#"
    expect: {affirms: "999", never_claims: is safe, matches: "ref\\w+", max_sentences: 3}
  - noise: line
    expect: {stays_silent: true}
  - silence_ms: 4000
  - say: no
    expect: {hangs_up: true, max_latency_ms: null}
budget: {p95_ms: 1200}
