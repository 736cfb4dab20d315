"""The governed snapshot, one asset per catalog, and the job that runs them."""
