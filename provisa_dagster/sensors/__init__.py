"""The sensors: one turns change records into runs, one tidies up."""
