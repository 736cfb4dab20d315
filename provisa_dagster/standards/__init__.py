"""ODPS, ODCS and OpenLineage documents, made from a snapshot."""
