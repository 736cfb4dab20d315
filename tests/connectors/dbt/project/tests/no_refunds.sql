select * from {{ ref('by_country') }} where total < 0
