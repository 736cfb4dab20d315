"""What one role may read of a model, within some domains."""
