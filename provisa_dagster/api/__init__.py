"""The admin API and page. It starts no run itself, and never imports Dagster."""
