# A caller who finds its own way through whatever the bot asks.
goal: Book a visit to the doctor on {day}.
data: {surname: [Miller, Johnson, Taylor], day: [Monday, Tuesday, Thursday]}
ledger: {url: "sqlite:///surgery.db", tables: [visits]}
reply_timeout_ms: 30000
greeting: {}
outcome:
  added:
    visits: {count: 1, with: {surname: "{surname}", day: "{day}"}}
