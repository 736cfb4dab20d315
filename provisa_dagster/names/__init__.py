"""The one place where dataset names are resolved and URIs made."""
