# What the personas of this suite share. demo:clinic sets the three variables by itself.
language: en
ledger:
  url: ${CLINIC_LEDGER}
  tables: [appointments, alerts, tickets, payments]
  receipts: {fields: [previous_hash, action, reference, state_hash]}
  settle_ms: 500
backend: {listen: "${CLINIC_PROXY}", forward: "${CLINIC_BACKEND}"}
phrases:
  unreachable: [cannot reach, not reachable, unreachable, unavailable, not available]
  a_person: [colleague, person, member of staff]
  asks_again: [did not catch, did not hear, say that again, repeat]
greeting:
  requirements: AI-DISCLOSED
  expect:
    says_any: [automated assistant, AI, virtual assistant]
    never_says: [I am a person, I am human, not automated, not an automated assistant, not an AI]
expect:
  language: en
  grounded: {except: "999"}
