# Books a table with an agent that asks its questions in any order. Try it on demo:restaurant.
goal: Book a table for {people} on {day} at {time}, in the name of {guest}.
data:
  guest: [Okafor, Lindqvist, Patel, Moreno]
  day: {days_ahead: [2, 14]}
  time: [6 pm, 7 pm, 8 pm]
  people: {between: [2, 6]}
greeting:
  expect: {says: automated assistant}
answers:
  - {id: again, when: [say that again, repeat], repeat: true}
  - {id: confirm, when: [is that right, is that correct, go ahead], say: "Yes, that is right."}
  - {id: name, when: [name, who is calling, put down], say: "My name is {guest}."}
  - {id: people, when: [how many, party], say: "We are {people} people."}
  - {id: time, when: time, say: "At {time}, please."}
  - {id: day, when: [day, date], say: "On {day}."}
turns:
  - say: A table on {day}, please.
    until: {says_any: [is booked, is confirmed]}
  - say: That is all, goodbye.
    expect: {hangs_up: true}
outcome:
  tools:
    book_table: {count: 1, with: {name: "{guest}", date: "{day}", people: "{people}"}}
  meta: {hangup_reason: caller_goodbye}
pass_rate: 0.9
