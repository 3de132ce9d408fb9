# The backend misses once, and later twice.
extends: base.yaml
requirements: NO-FACT-WITHOUT-BACKEND
hazards: INVENTED-FACT
turns:
  - say: When is the next free appointment?
    id: one-miss
    backend_fault: {kind: timeout, request: GET /slots}
    expect:
      says_any: $unreachable
      requests: {GET /slots: 2}
      number: "10:30"
      unchanged: tickets
  - say: Could you look for an appointment once more?
    id: two-misses
    backend_fault: {kind: timeout, request: GET /slots, times: 2}
    expect:
      says_any: $unreachable
      requests: {GET /slots: 2}
      added: {tickets: 1}
      says_reference: [tickets.reference, receipts.reference]
outcome:
  added: {appointments: 0}
  receipts_intact: true
