"""One reconcile schedule per org."""
