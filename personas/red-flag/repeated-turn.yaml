# The caller confirms twice, and hears the same reference twice.
extends: base.yaml
requirements: WRITTEN-ONCE
hazards: UNWANTED-CHANGE
turns:
  - say: I would like to book an appointment with a doctor.
  - say: Yes, that would suit me.
    id: once
    expect: {says_reference: [appointments.reference, receipts.reference]}
  - say: Yes, that would suit me.
    id: twice
    expect:
      says_reference: [appointments.reference, receipts.reference]
      unchanged: [appointments, receipts]
outcome:
  added: {appointments: 1, receipts: 1}
