"""Quality results, their deliveries, and health."""
