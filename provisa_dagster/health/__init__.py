"""Whether each catalog is being served, and telling someone when it is not."""
