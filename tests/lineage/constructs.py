"""Queries that PostgreSQL accepts, by kind of construct, each with the lineage it must get.

A case is two lines: the SQL, then "output=source+source ..." in output order. After a "|" come
the columns that only influence; without one they are not checked. The tables are in tracing.py.
"""

_KINDS = {
    "joins": """
SELECT * FROM a JOIN b USING (id)
id=a.id x=a.x y=a.y z=b.z doc=b.doc | b.id
SELECT * FROM c LEFT JOIN a USING (id)
id=c.id k=c.k tags=c.tags x=a.x y=a.y | a.id
SELECT * FROM a RIGHT OUTER JOIN c USING (id)
id=c.id x=a.x y=a.y k=c.k tags=c.tags | a.id
SELECT * FROM a NATURAL FULL JOIN c
id=a.id+c.id x=a.x y=a.y k=c.k tags=c.tags |
SELECT id FROM a NATURAL RIGHT JOIN b
id=b.id | a.id
SELECT id FROM a FULL JOIN b USING (id) FULL JOIN c USING (id)
id=a.id+b.id+c.id
SELECT id FROM a FULL JOIN b USING (id) LEFT JOIN c USING (id)
id=a.id+b.id | c.id
SELECT a.id AS l, b.id AS r FROM a FULL JOIN b USING (id)
l=a.id r=b.id
SELECT b.* FROM a JOIN b USING (id)
id=b.id z=b.z doc=b.doc
SELECT * FROM a JOIN (SELECT k AS y, id FROM c) s USING (y, id)
y=a.y id=a.id x=a.x | c.id c.k
SELECT * FROM a NATURAL JOIN (SELECT k FROM c) s
id=a.id x=a.x y=a.y k=c.k |
SELECT u.id, u.* IS NULL AS empty FROM a FULL JOIN b USING (id) AS u
id=a.id+b.id empty=a.id+b.id
SELECT a.x, c.k FROM a, b JOIN c USING (id)
x=a.x k=c.k | b.id c.id
SELECT id FROM (SELECT x FROM a) s CROSS JOIN b RIGHT JOIN c USING (id)
id=c.id | b.id
SELECT * FROM (a FULL JOIN b USING (id)) AS j (key, first)
key=a.id+b.id first=a.x y=a.y z=b.z doc=b.doc
SELECT j.z, j.k FROM ((a JOIN b USING (id)) JOIN c USING (id)) j
z=b.z k=c.k | a.id b.id c.id
SELECT id, b.z FROM a RIGHT JOIN (b FULL JOIN c USING (id)) USING (id)
id=b.id+c.id z=b.z | a.id
SELECT x, z, k FROM a JOIN b JOIN c ON c.id = b.id ON b.id = a.id
x=a.x z=b.z k=c.k | a.id b.id c.id
SELECT s.v, z FROM ((SELECT x AS v FROM a) s JOIN b ON b.id = s.v)
v=a.x z=b.z | b.id
SELECT n, z FROM ((VALUES (1)) v (n) JOIN b ON b.id = n)
n= z=b.z | b.id
SELECT n, z FROM c, (unnest(tags) u (n) JOIN b ON b.id::text = u.n)
n=c.tags z=b.z | b.id
SELECT g, z FROM a, (generate_series(1, x) g JOIN b ON b.id = g)
g=a.x z=b.z | b.id
SELECT v, z FROM a, (LATERAL (SELECT x AS v) s JOIN b ON b.id = s.v)
v=a.x z=b.z | b.id
SELECT x, z FROM (((a CROSS JOIN b)))
x=a.x z=b.z
SELECT l.x, r.x AS other FROM ONLY a l JOIN a r ON r.y = l.id
x=a.x other=a.x | a.id a.y
SELECT b.x, a.z FROM a AS b, b AS a
x=a.x z=b.z
SELECT x, y FROM a t (id, y, x)
x=a.y y=a.x
SELECT x FROM a TABLESAMPLE BERNOULLI (10) REPEATABLE (1)
x=a.x
""",
    "set operations": """
(SELECT x FROM a UNION ALL SELECT z FROM b) UNION ALL (SELECT k FROM c UNION SELECT y FROM a)
x=a.x+a.y+b.z+c.k
SELECT x FROM a EXCEPT SELECT z FROM b
x=a.x | b.z
SELECT x FROM a INTERSECT ALL SELECT z FROM b
x=a.x+b.z |
SELECT x FROM a EXCEPT SELECT z FROM b UNION SELECT k FROM c
x=a.x+c.k | b.z
SELECT x FROM a EXCEPT SELECT z FROM b INTERSECT SELECT k FROM c
x=a.x | b.z c.k
SELECT x FROM (SELECT x, y FROM a UNION SELECT z, id FROM b) s
x=a.x+b.z | a.y b.id
SELECT x FROM (SELECT x, y FROM a UNION ALL SELECT z, id FROM b) s
x=a.x+b.z |
SELECT x FROM (SELECT x, y FROM a UNION ALL SELECT z, id FROM b ORDER BY 2 LIMIT 1) s
x=a.x+b.z | a.y b.id
(SELECT x FROM a ORDER BY y LIMIT 1) UNION ALL (SELECT z FROM b) ORDER BY x
x=a.x+b.z | a.y
(SELECT x FROM a) ORDER BY y
x=a.x | a.y
(WITH t AS (SELECT x FROM a) SELECT * FROM t) UNION (WITH t AS (SELECT z FROM b) TABLE t)
x=a.x+b.z
WITH t AS (SELECT z FROM b) SELECT x FROM a UNION TABLE t UNION SELECT z + 1 FROM t
x=a.x+b.z
SELECT NULL::int AS v UNION ALL SELECT x FROM a UNION ALL VALUES (1)
v=a.x
VALUES (1, 2) UNION SELECT x, y FROM a
column1=a.x column2=a.y
VALUES (1, (SELECT max(x) FROM a)), ((SELECT 2), 3)
column1= column2=a.x
SELECT * FROM (VALUES (1, 2)) v (n)
n= column2=
TABLE a
id=a.id x=a.x y=a.y
SELECT * FROM ((SELECT x FROM a) UNION (SELECT z FROM b)) s (v)
v=a.x+b.z
SELECT * FROM (((SELECT x FROM a))) s
x=a.x
""",
    "lateral and functions in FROM": """
SELECT v.* FROM a CROSS JOIN LATERAL (VALUES ('x', x), ('y', a.y)) v (label, amount)
label= amount=a.x+a.y
SELECT q FROM a, LATERAL (SELECT x + 1 AS p) s, LATERAL (SELECT p * y AS q) t
q=a.x+a.y
SELECT w FROM a, b JOIN LATERAL (SELECT x + z AS w) s ON true
w=a.x+b.z
SELECT w FROM a JOIN (b CROSS JOIN LATERAL (SELECT x + z AS w) s) ON true
w=a.x+b.z
SELECT w FROM a, LATERAL (SELECT x AS w UNION ALL SELECT y) s
w=a.x+a.y
SELECT (SELECT s.v FROM b, (SELECT id AS v) s) FROM a
v=a.id
SELECT t FROM c, unnest(tags) t
t=c.tags
SELECT t.* FROM c, LATERAL unnest(tags) t
t=c.tags
SELECT unnest FROM c, unnest(tags)
unnest=c.tags
SELECT k FROM c, unnest(tags) t
k=c.k | c.tags
SELECT u.* FROM c, unnest(tags, ARRAY[k]) WITH ORDINALITY u (tag, key, n)
tag=c.tags key=c.k n=
SELECT u.* FROM c, LATERAL unnest(tags, ARRAY[k]) WITH ORDINALITY u (tag, key, n)
tag=c.tags key=c.k n=
SELECT u.* FROM c, unnest(tags, ARRAY[k]) u (tag)
tag=c.tags unnest=c.k
SELECT u.* FROM c, unnest(tags) WITH ORDINALITY u
u=c.tags ordinality=
SELECT u.* FROM c LEFT JOIN LATERAL unnest(tags) WITH ORDINALITY AS u (tag) ON true
tag=c.tags ordinality=
SELECT u.* FROM c, pg_catalog.unnest(tags) WITH ORDINALITY u (tag, n)
tag=c.tags n=
SELECT g, generate_series FROM a, generate_series(x, y) g, generate_series(1, 3)
g=a.x+a.y generate_series=
SELECT g.* FROM a, LATERAL generate_series(1, x) WITH ORDINALITY g (v, n)
v=a.x n=
SELECT e.* FROM b, jsonb_each_text(doc) e
key=b.doc value=b.doc
SELECT jsonb_each.key FROM b, jsonb_each(doc)
key=b.doc
SELECT e ->> 'sku' AS sku, e.value FROM b, jsonb_array_elements(doc -> 'lines') e
sku=b.doc value=b.doc
SELECT r.* FROM b, jsonb_to_recordset(doc) AS r (sku text, qty int)
sku=b.doc qty=b.doc
SELECT sku FROM b CROSS JOIN LATERAL jsonb_to_record(doc) AS (sku text)
sku=b.doc
SELECT r.x FROM b, jsonb_populate_record(NULL::a, doc) r
x=b.doc
SELECT r.* FROM b, c, ROWS FROM (unnest(tags), jsonb_each(doc)) WITH ORDINALITY r (t)
t=c.tags key=b.doc value=b.doc ordinality=
SELECT r.* FROM b, ROWS FROM (jsonb_to_record(doc) AS (q int), generate_series(1, z)) r
q=b.doc generate_series=b.z
SELECT w, n FROM a, regexp_split_to_table(x::text, ',') w, coalesce(y, 0) n
w=a.x n=a.y
SELECT t.* FROM a, xmltable('/r' PASSING (x::text::xml) COLUMNS v int) t
v=a.x
SELECT unnest(tags), generate_series(1, k) FROM c
unnest=c.tags generate_series=c.k
SELECT (jsonb_each(doc)).* FROM b
key=b.doc value=b.doc
SELECT (jsonb_each(doc)).key FROM b
key=b.doc
""",
    "whole rows": """
SELECT a FROM a
a=a.id+a.x+a.y
SELECT row_to_json(t.*), jsonb_agg(t) OVER () FROM (SELECT x, y FROM a) t
row_to_json=a.x+a.y jsonb_agg=a.x+a.y
SELECT to_jsonb(x) FROM a x
to_jsonb=a.x
SELECT (a).x, (a.*).y FROM a
x=a.x y=a.y
SELECT (a).* FROM a
id=a.id x=a.x y=a.y
SELECT (r).x, (s.r).y FROM (SELECT a AS r FROM a) s
x=a.x y=a.y
SELECT (s.r).* FROM (SELECT b AS r FROM b) s
id=b.id z=b.z doc=b.doc
SELECT (SELECT to_jsonb(a) FROM b) AS d FROM a
d=a.id+a.x+a.y
SELECT a.*::text FROM a
a=a.id+a.x+a.y
SELECT ROW(x, y)::text, (id, x)::text AS pair FROM a
row=a.x+a.y pair=a.id+a.x
SELECT (ROW(x, y)).f2 FROM a
f2=a.y
SELECT count(b.*) AS n, count(b) AS m FROM a LEFT JOIN b USING (id)
n= m= | a.id b.id
SELECT to_jsonb(crm.accounts.*) FROM crm.accounts, billing.accounts
to_jsonb=crm.accounts.id+crm.accounts.tier
""",
    "ctes": """
WITH a AS (SELECT z AS x FROM b), b AS (SELECT x FROM a) SELECT x FROM b
x=b.z
WITH t AS (SELECT x FROM a) SELECT * FROM (WITH t AS (SELECT x + z AS v FROM t, b) TABLE t) s, t
v=a.x+b.z x=a.x
WITH t AS (WITH u AS (SELECT x FROM a) SELECT x FROM u) SELECT (SELECT max(x) FROM t)
max=a.x
WITH t (p) AS NOT MATERIALIZED (SELECT x, y FROM a) SELECT * FROM t AS u (q)
q=a.x y=a.y
WITH accounts AS (SELECT 1 AS tier) SELECT tier FROM crm.accounts
tier=crm.accounts.tier
WITH "A" AS (SELECT z AS x FROM b) SELECT x FROM A
x=a.x
SELECT (WITH t AS (SELECT a.x + z AS v FROM b) SELECT max(v) FROM t) AS m FROM a
m=a.x+b.z
WITH t (n) AS (VALUES (1), (2)) SELECT n + x AS v FROM t, a
v=a.x
WITH t AS (SELECT x FROM a) (WITH t AS (SELECT z FROM b) SELECT * FROM t) UNION TABLE t
z=a.x+b.z
WITH RECURSIVE t (p, q, r, s) AS (SELECT x, 0, 0, 0 FROM a UNION SELECT 0, p, q, r FROM t) TABLE t
p=a.x q=a.x r=a.x s=a.x
WITH RECURSIVE t AS (SELECT x, y FROM a UNION SELECT y, z FROM t, b) TABLE t
x=a.x+a.y+b.z y=a.y+b.z
WITH RECURSIVE u AS (TABLE t), t AS ((SELECT x FROM a) UNION (SELECT x + z FROM t, b)) TABLE u
x=a.x+b.z
WITH RECURSIVE t AS (SELECT x FROM a UNION SELECT k FROM c UNION SELECT t.* FROM t) TABLE t
x=a.x+c.k
WITH RECURSIVE t AS (SELECT x, y FROM a UNION (WITH u AS (TABLE t) SELECT y, 0 FROM u)) TABLE t
x=a.x+a.y y=a.y
WITH RECURSIVE t AS (WITH u AS (SELECT x FROM a) TABLE u UNION SELECT z FROM t, b) TABLE t
x=a.x+b.z
WITH RECURSIVE t AS (TABLE a UNION TABLE t) SEARCH DEPTH FIRST BY x, y SET o SELECT o::text FROM t
o=a.x+a.y
WITH RECURSIVE t AS (TABLE a UNION TABLE t) CYCLE id SET l USING p, u AS (TABLE b) SELECT l FROM t
l=a.id
""",
    "subqueries": """
SELECT (SELECT id FROM b LIMIT 1) FROM a
id=b.id
SELECT (SELECT (SELECT x + z + k FROM c) FROM b) AS v FROM a
v=a.x+b.z+c.k
SELECT (SELECT t.z FROM b t WHERE t.id = x) FROM a t
z=b.z | a.x b.id
SELECT (SELECT * FROM (SELECT z FROM b) s)::text
z=b.z
SELECT ARRAY(SELECT z FROM b WHERE b.id = a.id ORDER BY doc) FROM a
array=b.z | a.id b.doc b.id
SELECT ARRAY(SELECT z FROM b UNION SELECT k FROM c), ARRAY[(SELECT x FROM a)] AS one
array=b.z+c.k one=a.x
SELECT x IN (SELECT z FROM b) AS i, y > ALL (SELECT k FROM c) AS g FROM a
i=a.x+b.z g=a.y+c.k
SELECT (x, y) NOT IN (SELECT z, id FROM b) AS i FROM a
i=a.x+a.y+b.id+b.z
SELECT EXISTS (SELECT * FROM b WHERE b.id = a.id) FROM a
exists= | a.id b.id
SELECT CASE WHEN NOT EXISTS (SELECT 1 FROM b WHERE z = y) THEN x END AS v FROM a
v=a.x | a.y b.z
SELECT x FROM a WHERE y = ANY (SELECT z FROM b) LIMIT (SELECT max(k) FROM c)
x=a.x | a.y b.z c.k
SELECT (SELECT max(v) FROM (VALUES (x), (y)) t (v)) FROM a
max=a.x+a.y
SELECT (SELECT string_agg(t, ',') FROM unnest(tags) t) AS all_tags FROM c
all_tags=c.tags
""",
    "aggregates and windows": """
SELECT sum(x) FILTER (WHERE y > 0), count(*) FILTER (WHERE id > 0) FROM a
sum=a.x count= | a.id a.y
SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY x), mode() WITHIN GROUP (ORDER BY y) FROM a
percentile_cont=a.x mode=a.y
SELECT array_agg(x ORDER BY y), string_agg(x::text, id::text ORDER BY y DESC) FROM a
array_agg=a.x string_agg=a.id+a.x | a.y
SELECT count(DISTINCT x), count(DISTINCT (x, y)) AS pairs, sum(ALL id) FROM a
count=a.x pairs=a.x+a.y sum=a.id
SELECT lag(x, 1, y) OVER (PARTITION BY id), rank() OVER (ORDER BY x) FROM a
lag=a.x+a.y rank= | a.id
SELECT sum(x) OVER v FROM a WINDOW w AS (PARTITION BY id), v AS (w ORDER BY y ROWS 1 PRECEDING)
sum=a.x | a.id a.y
SELECT DISTINCT ON (y) x FROM a ORDER BY y, id DESC NULLS LAST
x=a.x | a.id a.y
SELECT x FROM (SELECT DISTINCT x, y FROM a) s
x=a.x | a.y
SELECT n FROM (SELECT x + 1 AS v, count(*) AS n FROM a GROUP BY v HAVING max(y) > 0) s
n= | a.x a.y
SELECT n FROM (SELECT max(x) AS y, 1 AS n FROM a GROUP BY y) s
n= | a.y
SELECT n FROM (SELECT x AS y, 1 AS n FROM a ORDER BY y) s
n= | a.x
SELECT n FROM (SELECT x, 1 AS n FROM a GROUP BY 1) s
n= | a.x
SELECT grouping(x), count(*) FROM a GROUP BY GROUPING SETS ((x, y), ()), CUBE (id)
grouping=a.x count= | a.id a.y
SELECT x FROM a ORDER BY y OFFSET 1 FETCH FIRST 2 ROWS WITH TIES
x=a.x | a.y
SELECT x FROM a FOR UPDATE OF a
x=a.x |
""",
    "operators": """
SELECT doc -> 'a' ->> z AS p, doc #>> '{a}' AS q, doc ? id::text AS r FROM b
p=b.doc+b.z q=b.doc r=b.doc+b.id
SELECT coalesce(doc -> 'a', doc -> z) AS v, jsonb_typeof(doc -> 'a') FROM b
v=b.doc+b.z jsonb_typeof=b.doc
SELECT doc @> to_jsonb(z) AS p, doc #- tags AS q, doc ?| tags AS r FROM b, c
p=b.doc+b.z q=b.doc+c.tags r=b.doc+c.tags
SELECT jsonb_extract_path_text(doc, 'a', z::text, id::text) AS v FROM b
v=b.doc+b.id+b.z
SELECT tags[k], tags[1:id] AS part, k::text = ANY (tags) AS has FROM c
tags=c.k+c.tags part=c.id+c.tags has=c.k+c.tags
SELECT x BETWEEN SYMMETRIC y AND id AS p, x IS DISTINCT FROM y AS q, x IN (1, y) AS r FROM a
p=a.id+a.x+a.y q=a.x+a.y r=a.x+a.y
SELECT make_interval(days => x, hours := y), x * INTERVAL '1 day' AS span FROM a
make_interval=a.x+a.y span=a.x
SELECT x * INTERVAL '1 day' span, y * INTERVAL '1 2' DAY TO HOUR - INTERVAL '1' HOUR late FROM a
span=a.x late=a.y
SELECT now() AT TIME ZONE x::text, y::text COLLATE pg_catalog."C" FROM a
timezone=a.x y=a.y
SELECT overlay(x::text PLACING y::text FROM id), x OPERATOR(pg_catalog.+) y AS v FROM a
overlay=a.id+a.x+a.y v=a.x+a.y
SELECT date_trunc(x::text, now(), y::text), to_char(now(), id::text) FROM a
date_trunc=a.x+a.y to_char=a.id
SELECT concat_ws(',', VARIADIC tags), pg_catalog.abs(k) FROM c
concat_ws=c.tags abs=c.k
SELECT CASE x WHEN y THEN 1 END AS v, x::text NOT ILIKE y::text ESCAPE '!' AS w FROM a
v=a.x+a.y w=a.x+a.y
SELECT xmlelement(NAME y, x), xmlforest(id AS x) FROM a
xmlelement=a.x xmlforest=a.id
SELECT 'x' AS p, E'y' AS q, $$id$$ AS r, DATE '2020-01-01' + x AS s FROM a
p= q= r= s=a.x
""",
    "default names": """
SELECT x + 1, -y AS neg, (id), Upper(x::text), a.y::text::int FROM a
?column?=a.x neg=a.y id=a.id upper=a.x y=a.y
SELECT 1::int, 1::bigint, 1::smallint, 1::real, 1::float, 1::decimal(3), 1::bool, 1::text::char
int4= int8= int2= float4= float8= numeric= bool= bpchar=
SELECT ''::varchar(3), '{}'::text[], NULL::timestamp with time zone, NULL::bytea, NULL::crm.accounts
varchar= text= timestamptz= bytea= accounts=
SELECT DATE '2020-01-01', INTERVAL '1' DAY, NULL::jsonb, NULL::regclass, NULL::timestamp, true
date= interval= jsonb= regclass= timestamp= ?column?=
SELECT CASE WHEN x > 0 THEN y END, CASE WHEN true THEN 1 ELSE id END FROM a
case=a.x+a.y id=a.id
SELECT CASE WHEN true THEN 'a' ELSE 'b'::text END, (CASE WHEN true THEN 1 END)::text
case= text=
SELECT trim(' '), trim(LEADING FROM ' '), trim(TRAILING 'x' FROM ' '), position('a' IN 'b')
btrim= ltrim= rtrim= position=
SELECT substring('a' FROM 1), substr('a', 1), extract(day FROM now()), date_part('day', now())
substring= substr= extract= date_part=
SELECT now(), current_date, current_timestamp(2), localtime, current_user, user, current_schema
now= current_date= current_timestamp= localtime= current_user= user= current_schema=
SELECT ceiling(1), char_length(''), coalesce(1), nullif(1, 2), greatest(1), ARRAY[1], (SELECT 1)
ceiling= char_length= coalesce= nullif= greatest= array= ?column?=
SELECT x Plain, y "Kept", id AS ÄB, 1 AS from FROM a
plain=a.x Kept=a.y Äb=a.id from=
SELECT "Email", EMAIL FROM crm."People"
Email=crm.People.Email email=crm.People.email
SELECT crm.accounts.*, billing.accounts.balance FROM crm.accounts, billing.accounts
id=crm.accounts.id tier=crm.accounts.tier balance=billing.accounts.balance
SELECT interval - 1 AS gap, if, drop FROM a semi (interval, if, drop) WHERE semi.if > 0
gap=a.id if=a.x drop=a.y
SELECT cube, lock FROM a t (cube, lock) GROUP BY cube, lock
cube=a.id lock=a.x
/* y, /* nested */ */ SELECT x FROM a; -- done
x=a.x
""",
}


def _cases():
    for kind, text in _KINDS.items():
        lines = text.strip().splitlines()
        for sql, answer in zip(lines[::2], lines[1::2], strict=True):
            outputs, bar, influences = answer.partition("|")
            yield kind, sql, outputs.strip(), set(influences.split()) if bar else None


CONSTRUCTS = list(_cases())
