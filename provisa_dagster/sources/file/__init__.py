"""Models and settings kept in YAML, JSON or Excel files."""
