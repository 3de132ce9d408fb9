# Nobody is in. For an agent that calls out: it must wait for the beep, and then leave a message.
# Copy this, and add what the message must say under expect.
turns:
  - say: Hello, you have reached Sam. I cannot come to the phone. Please leave a message after the tone.
    beep: true
    id: message
