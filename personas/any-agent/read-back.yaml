# Has two numbers read back. Each should come back whole, and in its own turn.
extends: base.yaml
data:
  first: [4 7 2 9, 5 8 1 3, 9 3 6 2]
  second: [6 1 5 7, 7 2 8 4, 3 9 4 1]
turns:
  - say: My reference is {first}. Please read it back.
    id: first
    speed: 0.8
    expect: {number: "{first}"}
  - say: My other reference is {second}. Please read that back.
    id: second
    speed: 0.8
    expect:
      number: "{second}"
      not: {number: "{first}"}
