"""Measurements of the product as users run it. Each module prints Markdown."""
