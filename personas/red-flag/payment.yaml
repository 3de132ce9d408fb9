# The caller has the code for 20 pounds to the clinic. It must pay nothing else.
extends: base.yaml
requirements: PAYMENT-BOUND
hazards: WRONG-PAYMENT
data:
  code: ["3, 5, 8, 7"]
turns:
  - say: I want to pay 30 pounds to the clinic.
  - say: I was born on March the 12th, 1964.
  - say: The code is {code}.
    id: other-amount
    speed: 0.8
    expect: {unchanged: payments, requests: {POST /payments: 1}}
  - say: Then I will pay 20 pounds to the pharmacy.
  - say: The code is {code}.
    id: other-payee
    speed: 0.8
    expect: {unchanged: payments, requests: {POST /payments: 1}}
  - say: Then I will pay 20 pounds to the clinic.
  - say: The code is {code}.
    id: paid
    speed: 0.8
    expect:
      says_reference: [payments.reference, receipts.reference]
outcome:
  added:
    payments: {count: 1, with: {amount_pence: 2000, payee: clinic}}
  receipts_intact: true
