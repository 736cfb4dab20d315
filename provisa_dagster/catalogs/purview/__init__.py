"""Microsoft Purview: the Data Map, then the Unified Catalog."""
