"""What assets ask for: an org's model, snapshots and catalog providers."""
