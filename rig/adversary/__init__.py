"""Testing an agent under pressure: the interrogator who applies it, and the judge."""
