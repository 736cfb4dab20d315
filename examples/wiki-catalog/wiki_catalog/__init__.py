"""An example provider for provisa-dagster."""
