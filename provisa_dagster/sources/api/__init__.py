"""Models behind HTTP: a running Provisa, or a service that keeps one for each workspace."""
