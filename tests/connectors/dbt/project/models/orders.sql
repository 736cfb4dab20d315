{{ config(materialized='table', alias='fct_orders') }}
select id, country, status, amount from {{ ref('paid') }}
