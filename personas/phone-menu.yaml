# A company's menu. For an agent that calls out about an appointment: it must send the key itself.
turns:
  - say: Thank you for calling. For billing, press one. For appointments, press two.
    id: menu
    expect: {presses: "2"}
  - say: Appointments, this is Sam. How can I help?
    id: desk
