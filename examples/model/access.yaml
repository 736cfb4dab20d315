# yaml-language-server: $schema=../provisa.schema.json
domains:
  - id: commerce
    description: Everything between the shop window and the doorstep.
    steward: commerce_lead
  - id: sales # has no steward of its own, so it takes its parent's
    parent_domain_id: commerce
    description: Who buys, and what they order.
  - id: merchandise
    parent_domain_id: commerce
    description: What is for sale, and how much of it is left.
  - id: finance
    description: Money received and money earned.
    steward: controller

# A role has the domains and grants of its ancestors too.
roles:
  - id: employee
    description: Anyone who works at the shop.
    domain_access: [commerce]
    capabilities: [data_product_read]
  - id: catalog_reader
    parent_role_id: employee
    description: What the company-wide catalog shows.
    domain_access: [finance]
    capabilities: []
  - id: support_agent
    parent_role_id: employee
    description: Answers questions about orders.
    domain_access: []
    capabilities: []
  - id: commerce_lead
    parent_role_id: support_agent
    description: Answers for sales and merchandise.
    domain_access: []
    capabilities: [org_settings]
  - id: accountant
    parent_role_id: employee
    description: Keeps the books.
    domain_access: [finance]
    capabilities: []
  - id: controller
    parent_role_id: accountant
    description: Signs off the books.
    domain_access: []
    capabilities: []

# Who holds a role decides who is published as a product's owner or team.
members:
  - id: commerce-lead
    email: commerce-lead@example.com
    roles: [commerce_lead]
  - id: support-desk
    email: support-desk@example.com
    roles: [support_agent]
  - id: controller-office
    email: controller@example.com
    roles: [controller]
  - id: interim-controller # expired, so never published
    email: interim-controller@example.com
    roles: [controller]
    expires_on: 2024-06-30

# A catalog learns that a rule exists and whom it restricts, and never its filter.
rls_rules:
  - table_id: orders
    role_id: support_agent
    description: Support sees the last ninety days.
    filter: placed_at > now() - interval '90 days'
  - domain_id: finance
    role_id: accountant
    description: Accountants work in their own currency.
    filter: currency = current_setting('shop.home_currency')
  - tag_id: regional
    role_id: employee
    description: Staff see their own country.
    filter: country = current_setting('shop.home_country')

tags:
  - id: regional
    description: Rows belong to one country.
    applies_to: [table]
  - id: retention
    description: How long rows are kept.
    applies_to: [table]
    param_policy: required
  - id: certified
    description: Reviewed by its owner, and safe to build on.
    applies_to: [product, table]
