# What the personas of this suite share. They ask nothing that belongs to one line of business.
lead_in_ms: 6000 # The agent may greet, and need not.
findings: {all: fail, overlap: report, packet_loss: report, early_audio: report}
