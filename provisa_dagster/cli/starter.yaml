# yaml-language-server: $schema=provisa.schema.json
# A governed model, and where its metadata goes. Try:
#   provisa-dagster plan provisa.yaml       what a publish would do
#   provisa-dagster publish provisa.yaml    writes ./published
default_org_id: acme

sources:
  - id: crm
    type: postgresql
    cache_ttl: 3600 # the freshness promise of its tables, in seconds

domains:
  - id: sales
    description: Who buys, and what they order.

roles:
  - id: catalog_reader
    description: What everyone may see in the catalog.
    domain_access: [sales]
    capabilities: []
  - id: support
    description: Answers customers' questions.
    domain_access: [sales]
    capabilities: []

data_products:
  - id: customer-base
    name: Customer base
    domain_id: sales
    publish: true
    version: "1.0"
    purpose: One trusted list of customers.

tables:
  - source_id: crm
    schema: public
    table: customers
    domain_id: sales
    product_id: customer-base # a table is published only as a member of a product
    description: One row for each customer.
    columns:
      - name: id
        data_type: bigint
        is_primary_key: true
        visible_to: ["*"]
      - name: email # published with the fact that it is masked, and never the mask
        data_type: varchar(320)
        visible_to: ["*"]
        masks:
          - to: [support] # in clear
          - to: ["*"]
            mask: {type: regex, pattern: "^[^@]+", replace: "***"}
      - name: date_of_birth # catalog_reader may not read it, so it is not published
        data_type: date
        visible_to: [support]

catalogs:
  - id: folder
    provider: files
    path: ./published
    domains: ["*"]
  # For a real catalog, uncomment this and its target below.
  # - id: marquez
  #   provider: openlineage
  #   endpoint: http://localhost:5000
  #   api_key: ${env:MARQUEZ_API_KEY:-}
  #   domains: [sales]

metadata_export:
  enabled: true
  targets: # each catalog gets exactly what its role may read
    - catalog: folder
      role: catalog_reader
    # - catalog: marquez
    #   role: catalog_reader
