"""The results of checks and profiles."""
