"""Marquez, or any other consumer of OpenLineage events."""
