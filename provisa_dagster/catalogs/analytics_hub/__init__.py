"""BigQuery: data products as Analytics Hub listings, and the metadata of landed tables."""
