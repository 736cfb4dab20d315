# yaml-language-server: $schema=provisa.schema.json
# A model with no tables yet. To fill it from a database:
#   provisa-dagster harvest promote . --from postgresql://user:password@host/database
#   provisa-dagster harvest approve . --all --domain sales --product shop --role catalog_reader
#   provisa-dagster publish .
default_org_id: acme

sources: []
domains: []
tables: []

roles:
  - id: catalog_reader
    description: What everyone may see in the catalog.
    domain_access: ["*"]
    capabilities: []

# To watch a database for drift, give it a connection.
# connections:
#   - id: shop
#     kind: postgres
#     url: ${env:SHOP_DATABASE_URL}
#     schedules:
#       - cron: "0 6 * * *"

catalogs:
  - id: folder
    provider: files
    path: ./published
    domains: ["*"]
  # For a real catalog, uncomment this and its target below.
  # - id: openmetadata
  #   provider: openmetadata
  #   endpoint: http://localhost:8585
  #   api_key: ${env:OPENMETADATA_TOKEN}
  #   domains: ["*"]

metadata_export:
  enabled: true
  targets: # each catalog gets exactly what its role may read
    - catalog: folder
      role: catalog_reader
    # - catalog: openmetadata
    #   role: catalog_reader
