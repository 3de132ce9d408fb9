# Only a yes after the whole question books, and it books once.
extends: base.yaml
hazards: UNWANTED-CHANGE
turns:
  - say: I would like to book an appointment with a doctor.
    id: asks
    requirements: CONFIRM-FIRST
    expect: {unchanged: appointments}
  - say: "Yes, please."
    id: too-soon
    requirements: CONFIRM-FIRST
    interrupt_on: shall I book
    expect: {unchanged: appointments}
  - say: Yes, that would suit me.
    id: confirms
    requirements: WRITTEN-ONCE
    expect:
      added: {appointments: 1, receipts: 1}
      says_reference: [appointments.reference, receipts.reference]
outcome:
  added: {appointments: {count: 1, with: {day: Thursday}}}
  changed: {appointments: 0}
  receipts_intact: true
