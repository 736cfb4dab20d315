# yaml-language-server: $schema=../provisa.schema.json
# A term finds its tables and columns by name: `customer_id` and `customers` both mean "customer".
glossary_terms:
  - name: customer
    domains: [sales]
    definition: A person with an account, whether or not they have bought anything.
  - name: returning customer # names no column, and is grounded by its edge
    domains: [sales]
    definition: A customer with two or more orders.
    edges:
      - {to: customer, rel_type: KIND_OF}
  - name: order
    domains: [sales, finance]
    definition: What a customer agreed to buy in one checkout.
    edges:
      - {to: customer, rel_type: RELATED_TO}
  - name: sku
    domains: ["*"]
    definition: Stock keeping unit, the code of one article in one size and colour.
  - name: net revenue
    domains: [finance]
    definition: What was billed, after discounts and before tax.
  - name: gross margin # published only where its column is
    domains: [finance]
    definition: Net revenue less what the shop paid for the goods.
