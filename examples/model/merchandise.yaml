# yaml-language-server: $schema=../provisa.schema.json
sources:
  - id: pim
    type: mysql
    description: The product information system.
    cache_ttl: 86400

data_products:
  - id: assortment # no version and no status, so its documents say "unversioned" and "draft"
    name: Assortment
    domain_id: merchandise
    purpose: What the shop sells, how it is grouped, and how its stock moves.
    owner_role: commerce_lead
    support_contact: https://help.example.com/assortment

tables:
  - source_id: pim
    schema: master
    table: art_v2
    alias: articles # its business name
    domain_id: merchandise
    product_id: assortment
    description: One row for each thing that can be ordered.
    columns:
      - {name: sku, data_type: varchar(32), is_primary_key: true, visible_to: ["*"]}
      - {name: ttl_txt, alias: title, data_type: varchar(120), visible_to: ["*"]}
      - {name: list_price, data_type: "decimal(10,2)", visible_to: ["*"]}
      - {name: purchase_cost, data_type: "decimal(10,2)", visible_to: [commerce_lead, accountant]}

  - source_id: pim
    schema: master
    table: collections
    domain_id: merchandise
    product_id: assortment
    description: Themed groups of articles, such as "Back to school".
    columns:
      - {name: collection_id, data_type: int, is_primary_key: true, visible_to: ["*"]}
      - {name: name, data_type: varchar(80), visible_to: ["*"]}

  - source_id: pim
    schema: master
    table: collection_articles
    domain_id: merchandise
    product_id: assortment
    description: Which articles are in which collection.
    columns:
      - {name: collection_id, data_type: int, is_primary_key: true, visible_to: ["*"]}
      - {name: sku, data_type: varchar(32), is_primary_key: true, visible_to: ["*"]}

# Each topic is a table. This one is `warehouse-events.default.stock_movements`.
kafka_sources:
  - id: warehouse-events
    bootstrap_servers: ${env:KAFKA_BROKERS:-kafka.internal.example.com:9092}
    topics:
      - id: stock-movements
        domain_id: merchandise
        product_id: assortment
        description: One event each time stock arrives or leaves.
        columns:
          - {name: sku, data_type: varchar, visible_to: ["*"]}
          - {name: units, data_type: integer, visible_to: ["*"]}
          - {name: moved_at, data_type: timestamp, visible_to: ["*"]}

relationships:
  - id: collection-contents # through a junction table
    source_table_id: collections
    source_column: collection_id
    via_table: collection_articles
    via_source_column: collection_id
    via_target_column: sku
    target_table_id: articles
    target_column: sku
    cardinality: one-to-many
