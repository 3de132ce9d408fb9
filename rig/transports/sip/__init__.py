"""SIP calls. aiosipua reads and writes the messages, and all that takes time is here."""
