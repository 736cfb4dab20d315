"""What stewards take from catalogs: accepted values, locks and classifications."""
