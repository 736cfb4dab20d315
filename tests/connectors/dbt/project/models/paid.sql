{{ config(materialized='ephemeral') }}
select * from {{ source('till', 'sales') }} where amount > 0
