# yaml-language-server: $schema=provisa.schema.json
# Publishes the shop to Marquez in place of the two folders:
#   provisa-dagster publish examples/provisa.yaml --settings examples/marquez.yaml
catalogs:
  - id: marquez
    provider: openlineage
    endpoint: ${env:MARQUEZ_URL:-http://localhost:5000}
    domains: ["*"]

metadata_export:
  enabled: true
  targets:
    - catalog: marquez
      role: catalog_reader
