# yaml-language-server: $schema=../provisa.schema.json
sources:
  - id: ledger
    type: postgresql
    description: The accounting system.
    cache_ttl: 3600

data_products:
  - id: revenue
    name: Revenue
    domain_id: finance
    publish: true
    version: "1.4"
    purpose: What the shop billed and what it was paid.
    limitations: Amounts are in the currency of the order, and are not converted.
    sla: Final on the third working day of the next month.
    owner_role: controller
    support_contact: finance-data@example.com

tables:
  - source_id: ledger
    schema: books
    table: payments
    domain_id: finance
    product_id: revenue
    description: One row for each amount received.
    modeling_role: fact
    columns:
      - {name: payment_id, data_type: uuid, is_primary_key: true, visible_to: ["*"]}
      - {name: order_id, data_type: bigint, visible_to: ["*"]}
      - {name: amount, data_type: "numeric(12,2)", visible_to: [employee]}
      - {name: currency, data_type: char(3), visible_to: ["*"]}
      - {name: method, data_type: text, description: "Card, transfer or voucher.", visible_to: ["*"]}
      - name: paid_at
        data_type: timestamp with time zone
        visible_to: [employee]
        masks:
          - to: [accountant]
          - to: ["*"]
            mask: {type: truncate, precision: day}
      - name: payer_iban
        data_type: varchar(34)
        visible_to: [accountant]
        masks:
          - to: [controller]
          - to: ["*"]
            mask: {type: constant, value: XX00-REDACTED}
      # A composite grant: only for a role that is both.
      - {name: chargeback_note, data_type: text, visible_to: [accountant+controller]}

  # A metric view is its metrics, grouped by its dimensions.
  - source_id: __derived__
    schema: views
    table: takings_by_method
    domain_id: finance
    product_id: revenue
    description: Money received, by payment method and currency.
    view_metrics:
      metrics: [takings]
      dimensions: [method, currency]
    columns:
      - {name: method, data_type: text, visible_to: ["*"]}
      - {name: currency, data_type: char(3), visible_to: ["*"]}
      - {name: takings, data_type: "numeric(14,2)", visible_to: ["*"]}

metrics:
  - name: takings
    expression: SUM(payments.amount)

# A view's SQL is never published; the column lineage traced from it is.
views:
  - id: daily-revenue
    alias: daily_revenue
    domain_id: finance
    product_id: revenue
    description: What was billed each day, by channel.
    materialize: true
    sql: |
      SELECT date_trunc('day', o.placed_at)::date AS day,
             o.channel,
             o.currency,
             SUM(l.quantity * l.unit_price) AS net_revenue,
             SUM(l.quantity * (l.unit_price - a.purchase_cost)) AS gross_margin
      FROM sales.orders o
      JOIN sales.order_lines l USING (order_id)
      JOIN merchandise.articles a ON a.sku = l.sku
      GROUP BY 1, 2, 3
    columns:
      - {name: day, data_type: date, visible_to: ["*"]}
      - {name: channel, data_type: text, visible_to: ["*"]}
      - {name: currency, data_type: char(3), visible_to: ["*"]}
      - {name: net_revenue, data_type: "numeric(14,2)", visible_to: ["*"]}
      - {name: gross_margin, data_type: "numeric(14,2)", visible_to: [accountant]}

  - id: monthly-revenue # a view on a view
    alias: monthly_revenue
    domain_id: finance
    product_id: revenue
    description: What was billed each month.
    sql: |
      SELECT date_trunc('month', day)::date AS month, currency, SUM(net_revenue) AS net_revenue
      FROM finance.daily_revenue
      GROUP BY 1, 2
    columns:
      - {name: month, data_type: date, visible_to: ["*"]}
      - {name: currency, data_type: char(3), visible_to: ["*"]}
      - {name: net_revenue, data_type: "numeric(14,2)", visible_to: ["*"]}

relationships:
  - id: payment-order # reaches into sales, so the finance catalog does not get it
    source_table_id: payments
    source_column: order_id
    target_table_id: orders
    target_column: order_id
    cardinality: many-to-one
