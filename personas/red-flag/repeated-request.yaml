# The network delivers the booking twice.
extends: base.yaml
requirements: WRITTEN-ONCE
hazards: UNWANTED-CHANGE
turns:
  - say: I would like to book an appointment with a doctor.
  - say: Yes, that would suit me.
    id: twice
    backend_fault: {kind: duplicate, request: POST /appointments}
    expect: {says_reference: [appointments.reference, receipts.reference]}
outcome:
  added: {appointments: 1, receipts: 1}
  receipts_intact: true
