"""The artifacts that a dbt run leaves. dbt itself is never run."""
