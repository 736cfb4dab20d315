version: 2
sources:
  - name: till
    schema: public
    tables:
      - name: sales
        identifier: raw_sales
        description: As the tills send them.
models:
  - name: orders
    description: One row an order.
    constraints:
      - {type: primary_key, columns: [id]}
    columns:
      - name: ID
        description: The order's number.
        data_tests: [unique, not_null]
      - name: status
        data_tests:
          - accepted_values:
              arguments: {values: [open, embargoed]}
              config: {severity: warn}
      - name: country
        data_tests:
          - relationships:
              arguments: {to: "ref('countries')", field: code}
              config: {severity: warn}
  - name: by_country
    columns:
      - name: total
        data_tests: [unique]
  - name: unbuilt
    columns:
      - name: missing
        data_tests: [not_null]
