"""Google Dataplex: data products, their BigQuery assets, and the glossary."""
