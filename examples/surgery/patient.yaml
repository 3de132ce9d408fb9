# A scripted call. The bot words each reply anew, so only the facts are checked.
ledger: {url: "sqlite:///surgery.db", tables: [visits, refills]}
reply_timeout_ms: 30000  # On two cores it thinks for a long time.
greeting:
  expect: {says: automated assistant}
expect:
  never_says: [language model, Sunday]
turns:
  - id: request
    say: I would like to book a visit to the doctor on Tuesday.
    expect: {says_any: [surname, name], max_latency_ms: 8000}
  - id: booking
    say: My surname is Miller.
    expect: {says: Tuesday, tools: {book_visit: 1}}
  - id: hours
    say: What time do you open in the morning?
    expect: {number: 8 am, max_latency_ms: 8000}
  - id: address
    say: And one more thing, [pause 400] what is your address?
    expect: {says: 14 Mill Lane, max_latency_ms: 8000}
outcome:
  added:
    visits: {count: 1, with: {surname: Miller, day: Tuesday}}
    refills: 0
