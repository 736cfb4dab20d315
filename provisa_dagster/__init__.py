"""Keeps data catalogs equal to one governed data model."""
