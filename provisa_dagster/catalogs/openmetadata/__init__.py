"""Publishes to OpenMetadata over its REST API."""
