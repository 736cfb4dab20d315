"""The databases and lakes that are harvested, one folder each."""
