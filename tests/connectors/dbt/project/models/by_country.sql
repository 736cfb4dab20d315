select c.name, sum(o.amount) as total
from {{ ref('orders') }} o join {{ ref('countries') }} c on c.code = o.country
group by 1
