select missing from {{ ref('orders') }}
