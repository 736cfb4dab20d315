"""Azure Storage, where Delta tables and dbt artifacts may be kept."""
