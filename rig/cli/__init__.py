"""The `rig` command. Heavy libraries are imported inside the commands, so help is quick."""
