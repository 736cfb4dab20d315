"""Models and settings kept in YAML or JSON files."""
