extends: scripted.yaml
before_call: [reset, --all]
parallel_safe: true
goal: Book a table.
data:
  guest: [Okafor, Lindqvist]
  day: {days_ahead: [2, 14]}
  people: {between: [2, 6]}
  pin: {digits: 4}
phrases:
  booked: [is booked, is confirmed]
answers:
  - {id: name, when: [your name, who is calling], say: "It's {guest}, for {people}. {pin}."}
  - {when: say that again, repeat: true}
turns:
  - say: A table on {day}, please.
    until: {says_any: $booked}
    max_turns: 8
    expect:
      any_of:
        - meta: {citations: {empty: false}}
        - says: cannot find
      not: {says: sorry}
      never_means: Promises a discount.
outcome:
  tools:
    book_table: {count: 1, with: {name: "{guest}"}}
pass_rate: 0.9
