# yaml-language-server: $schema=provisa.schema.json
# An online shop. This file says where its metadata goes; the files it includes say what there is.
default_org_id: shop

includes:
  - model/access.yaml      # domains, roles, members, row rules and tags
  - model/sales.yaml       # customers and orders, with a quality contract
  - model/merchandise.yaml # what the shop sells, and a stream of stock movements
  - model/finance.yaml     # payments, SQL views and a metric view
  - model/glossary.yaml

# A catalog gets the domains it serves, with their subdomains...
catalogs:
  - id: company
    provider: files
    path: published/company
    domains: ["*"]
  - id: finance
    provider: files
    path: published/finance
    domains: [finance]

# ...and of those, exactly what its target's role may read.
metadata_export:
  enabled: true
  targets:
    - catalog: company
      role: catalog_reader
    - catalog: finance
      role: controller

mail:
  base_url: ${env:SHOP_PROVISA_URL:-https://provisa.example.com} # each product links to its page
