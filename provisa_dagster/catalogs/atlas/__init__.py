"""Apache Atlas."""
