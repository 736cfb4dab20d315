"""Whatever stands in place of a value, the outcome is a model or `BadInput`."""

import random

import yaml

from provisa_dagster.model.build import build_model
from provisa_dagster.model.document import Document
from provisa_dagster.problems import BadInput, Place

EVERY_SECTION = """
sources: [{id: erp, type: mysql}, {id: dq, type: soda}, {id: gx, type: great_expectations}]
kafka_sources: [{id: bus, topics: [{id: t, columns: [a, {name: b}]}]}]
domains: [{id: d}, {id: e, parent_domain_id: d}]
roles: [{id: r, domain_access: [d], parent_role_id: analyst}]
derived_roles: [{attribute: region}]
naming: {use_domains: true}
data_products: [{id: p, domain_id: d, name: P, owner: r, custom_properties: {a: [1]}}]
metrics: [{name: m, expression: SUM(t.a)}]
views: [{id: v, sql: SELECT 1, domain_id: d, columns: [{name: a, visible_to: []}]}]
tables:
- source_id: erp
  table: u
  domain_id: d
  product_id: p
  view_metrics: {metrics: [m], dimensions: [a], filters: [a > 1]}
  columns:
  - {name: a, visible_to: [r], masks: [{to: [r], mask: {type: regex}}], object_fields: [{name: f}]}
- {source_id: erp, domain_id: d, profile_of: u, kind: drift}
- source_id: dq
  table: q
  domain_id: d
  columns: [{name: a, visible_to: []}]
  dq_contract:
    {dataset: provisa/d/u, columns: [{name: a, checks: [{missing: {threshold: {level: warn}}}]}]}
- source_id: gx
  table: g
  domain_id: d
  columns: [{name: a, visible_to: []}]
  dq_contract: {meta: {dataset: provisa/d/u}, expectations: [{type: x, kwargs: {column: a}}]}
relationships:
- {id: j, source_table_id: u, source_column: a, target_table_id: u, target_column: a,
   cardinality: one-to-one, via_table: t, via_source_column: a, via_target_column: b}
rls_rules: [{role_id: r, filter: x, table_id: u}]
tag_assignments: [{tag_id: pii, object_type: column, table_ref: u, column_name: a}]
glossary_terms: [{name: x, domains: [d], edges: [{to: a}]}]
members: [{id: m, email: desk@example.com, roles: [r], expires_on: "2030-01-01"}]
"""
ODD = (None, "", " ", "x", "*", "${UNSET}", 1, True, [], [None], [[]], {}, {"a": []}, [{}])


def slots(value):
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, key
        if isinstance(inner, dict | list):
            yield from slots(inner)


def is_accepted(data):
    try:
        build_model(Document.of(data, Place("test")))
    except BadInput:
        return False
    return True


def test_no_value_causes_a_traceback():
    data, rng = yaml.safe_load(EVERY_SECTION), random.Random(1)
    assert is_accepted(data)
    outcomes = set()
    for holder, key in list(slots(data)):
        written = holder[key]
        for odd in rng.sample(ODD, 5):
            holder[key] = odd
            outcomes.add(is_accepted(data))
        holder[key] = written
    assert outcomes == {True, False}
