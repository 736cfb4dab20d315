# The orgs that Dagster offers as partitions.
orgs:
  - id: shop
    model: provisa.yaml
