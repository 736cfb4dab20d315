# yaml-language-server: $schema=../provisa.schema.json
sources:
  - id: storefront
    type: postgresql
    description: The database behind the web shop.
    cache_ttl: 900 # the freshness promise of its tables, in seconds
    # Connection details are never published, and an unset password stops nothing.
    host: ${env:STOREFRONT_HOST:-db.internal.example.com}
    username: provisa
    password: ${env:STOREFRONT_PASSWORD}
  - id: soda
    type: soda
    description: Runs the nightly quality checks.

data_products:
  - id: customer-orders
    name: Customer orders
    domain_id: sales
    publish: true
    version: "2.1"
    purpose: Every order since the shop opened, with its lines and its customer.
    usage: Start from orders, and join order lines for quantities and prices.
    limitations: Marketplace sales arrive a day late.
    sla: Complete by 06:00 UTC every day.
    owner_role: commerce_lead
    team_role: support_agent
    support: Write to us; we answer within a working day.
    support_contact: sales-data@example.com
    custom_properties:
      tier: gold

tables:
  - source_id: storefront
    schema: public
    table: customers
    domain_id: sales
    product_id: customer-orders # a table is published only as a member of a product
    description: One row for each person with an account.
    modeling_role: dimension
    columns:
      - {name: customer_id, data_type: bigint, is_primary_key: true, visible_to: ["*"]}
      - {name: full_name, data_type: varchar(200), visible_to: [employee]}
      - name: email
        data_type: varchar(320)
        description: Where receipts are sent.
        visible_to: [employee]
        masks: # the first entry that a role holds decides
          - to: [support_agent]
          - to: ["*"]
            mask: {type: regex, pattern: "^[^@]+", replace: "***"}
      - {name: date_of_birth, data_type: date, visible_to: [support_agent]}
      - {name: country, data_type: char(2), visible_to: ["*"]}
      - name: delivery_address
        data_type: jsonb
        description: Where parcels go.
        visible_to: [employee]
        object_fields:
          - {name: city, type: string}
          - {name: postcode, type: string}
          - {name: door_code, type: string, visible_to: [support_agent]}
      - {name: etl_batch, data_type: integer, visible_to: ["*"]} # tagged technical below

  - source_id: storefront
    schema: public
    table: orders
    domain_id: sales
    product_id: customer-orders
    description: One row for each checkout.
    modeling_role: fact
    cache_ttl: 300
    columns:
      - {name: order_id, data_type: bigint, is_primary_key: true, visible_to: ["*"]}
      - {name: customer_id, data_type: bigint, visible_to: ["*"]}
      - {name: placed_at, data_type: timestamp with time zone, visible_to: ["*"]}
      - {name: channel, data_type: text, description: "Web, app or marketplace.", visible_to: ["*"]}
      - {name: currency, data_type: char(3), visible_to: ["*"]}
      - {name: coupons, data_type: "text[]", visible_to: ["*"]}
      - {name: fraud_score, data_type: real, visible_to: [commerce_lead]}

  - source_id: storefront
    schema: public
    table: order_lines
    domain_id: sales
    product_id: customer-orders
    description: One row for each article in an order.
    columns:
      - {name: order_id, data_type: bigint, is_primary_key: true, visible_to: ["*"]}
      - {name: line_no, data_type: smallint, is_primary_key: true, visible_to: ["*"]}
      - {name: sku, data_type: varchar(32), visible_to: ["*"]}
      - {name: quantity, data_type: integer, visible_to: ["*"]}
      - {name: unit_price, data_type: "numeric(10,2)", description: Before tax., visible_to: ["*"]}

  - source_id: storefront
    schema: public
    table: shipped_lines
    domain_id: sales
    product_id: customer-orders
    description: When each order line left the warehouse.
    columns:
      - {name: parcel_no, data_type: varchar(40), visible_to: ["*"]}
      - {name: order_id, data_type: bigint, visible_to: ["*"]}
      - {name: line_no, data_type: smallint, visible_to: ["*"]}
      - {name: shipped_at, data_type: timestamp with time zone, visible_to: ["*"]}

  - source_id: storefront
    schema: public
    table: loyalty_points
    domain_id: sales
    product_id: customer-orders
    draft: true # not in service yet, so not published
    columns:
      - {name: customer_id, data_type: bigint, visible_to: ["*"]}
      - {name: points_earned, data_type: integer, visible_to: ["*"]}

  - source_id: storefront
    schema: public
    table: abandoned_carts # in no product, so not published
    domain_id: sales
    columns:
      - {name: cart_token, data_type: uuid, is_primary_key: true, visible_to: ["*"]}
      - {name: customer_id, data_type: bigint, visible_to: ["*"]}

  # The checks go into the contract of the table they observe. This table holds their results.
  - source_id: soda
    schema: quality
    table: order_line_checks
    domain_id: sales
    description: Results of the nightly checks on order lines.
    columns:
      - {name: outcome, visible_to: ["*"]}
    dq_contract: |
      dataset: provisa/sales/order_lines
      checks:
        - row_count:
            threshold: {must_be_greater_than: 0}
      columns:
        - name: sku
          checks:
            - missing:
        - name: quantity
          checks:
            - invalid:
                valid_min: 1
                threshold: {level: warn}

relationships:
  - id: order-customer
    source_table_id: orders
    source_column: customer_id
    target_table_id: customers
    target_column: customer_id
    cardinality: many-to-one
    alias: buyer
  - id: line-order
    source_table_id: order_lines
    source_column: order_id
    target_table_id: orders
    target_column: order_id
    cardinality: many-to-one
  - id: line-article
    source_table_id: order_lines
    source_column: sku
    target_table_id: articles
    target_column: sku
    cardinality: many-to-one
  - id: shipment-line # a composite key
    source_table_id: shipped_lines
    source_column: order_id,line_no
    target_table_id: order_lines
    target_column: order_id,line_no
    cardinality: many-to-one

tag_assignments:
  - {tag_id: certified, object_type: product, product_id: customer-orders}
  - {tag_id: regional, object_type: table, table_ref: storefront.public.customers}
  - {tag_id: "retention:10y", object_type: table, table_ref: storefront.public.orders}
  - {tag_id: pii, object_type: column, table_ref: storefront.public.customers, column_name: full_name}
  - {tag_id: pii, object_type: column, table_ref: storefront.public.customers, column_name: email}
  - {tag_id: technical, object_type: column, table_ref: storefront.public.customers, column_name: etl_batch}
  - tag_id: deprecated
    object_type: column
    table_ref: storefront.public.orders
    column_name: coupons
    reason: Discounts are now part of the unit price.
