"""What watches the agent's ledger, backend and log."""
