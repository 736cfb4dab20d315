"""Extractions and the inventory."""
