-- Order: NULL is lowest, and case does not count.
SEL name FROM customer ORDER BY name, id DESC;
--> ~
--> ADA  
--> Ada
--> bob
SEL id FROM customer ORDER BY state DESC, joined NULLS LAST;
--> 1
--> 2
--> 3
--> 4
SEL TOP 2 id FROM sale ORDER BY amount DESC, id;
--> 11
--> 12
SEL SUM(id) FROM (SEL TOP 1 WITH TIES id FROM sale ORDER BY amount DESC) d;
--> 23
SEL TOP 50 PERCENT id FROM sale ORDER BY id;
--> 10
--> 11
--> 12
SEL COUNT(*), MIN(customer) FROM (SEL customer FROM sale WHERE customer = 2 SAMPLE 2) d;
--> 2|2
SEL COUNT(*) FROM (SEL * FROM sale SAMPLE .4) d;
--> 2

-- Names.
LOCKING ROW FOR ACCESS LOCK TABLE sale IN READ MODE NOWAIT SEL id * 2 AS twice, twice + 1 (NAMED more) FROM sale WHERE more = 21;
--> 20|21
SEL amount * 2 AS amount FROM sale WHERE amount = 10.5;
--> 21.00
SEL main.customer.name WHERE customer.id = 2;
--> bob
SEL c.*, 1 FROM customer AS c WHERE c.id = 1;
--> 1|Ada|ny|x|2020-01-31|1
SEL b FROM (SEL id, name FROM customer) d (a, b) WHERE a = 2;
--> bob
SEL id FROM customer, sale;
--> error 3809
SEL nmae FROM customer;
--> error 5628 did you mean `name`?
SEL * FROM nothing;
--> error 3807

-- Joins.
SEL c.id, s.id FROM customer c LEFT JOIN sale s ON s.customer = c.id AND s.amount = 20 WHERE c.id > 1 ORDER BY 1;
--> 2|12
--> 3|~
--> 4|~
SEL COUNT(*), COUNT(c.id), COUNT(s.id) FROM customer c FULL OUTER JOIN sale s ON s.customer = c.id;
--> 7|6|5
SEL COUNT(*) FROM customer c FULL JOIN sale s ON s.customer = c.id AND s.amount / c.id > 10;
--> 8
SEL COUNT(*) FROM sale s RIGHT JOIN customer c ON s.customer = c.id CROSS JOIN customer d;
--> 24
SEL a.id, b.id FROM customer a JOIN customer b ON a.name = b.name AND a.id < b.id;
--> 1|3
SEL COUNT(*) FROM customer a LEFT JOIN customer b JOIN sale s ON s.customer = b.id ON a.state = b.state;
--> 10
SEL COUNT(s.id) FROM customer c LEFT JOIN sale s ON s.customer = c.id AND s.id = (SEL MAX(id) FROM sale WHERE customer = c.id);
--> 2
SEL COUNT(s.id) FROM customer c LEFT JOIN sale s ON s.customer = c.id AND c.id IN (SEL 1);
--> 2
SEL COALESCE(d.flag, 'none'), d.n FROM customer c LEFT JOIN (SEL 1 id, 'yes' flag, 1 + 1 n) d ON d.id = c.id WHERE c.id < 3 ORDER BY c.id;
--> yes|2
--> none|~

-- Groups.
SEL state, COUNT(*), COUNT(DISTINCT name), COUNT(DISTINCT code), MAX(name) FROM customer GROUP BY 1 ORDER BY 1;
--> ~|1|0|0|~
--> ca|1|1|1|ADA  
--> NY|2|2|2|bob
SEL COUNT(*) FROM (SEL DISTINCT name FROM customer) d;
--> 3
SEL customer, SUM(amount) total, AVG(amount), SUM(id) / COUNT(*) FROM sale GROUP BY customer HAVING total > 20;
--> 1|30.50|15.25|10
SEL EXTRACT(MONTH FROM sold) + 1 m, COUNT(*) FROM sale WHERE m = 2 GROUP BY EXTRACT(MONTH FROM sold);
--> 2|2
SEL 'all', COUNT(*), SUM(id), MIN(sold) FROM sale WHERE id < 0;
--> all|0|~|~
SEL 'all', COUNT(*) FROM sale WHERE id < 0 GROUP BY 1;
SEL state, GROUPING(state), COUNT(*) FROM customer WHERE id < 4 GROUP BY ROLLUP (state) ORDER BY 2, 1;
--> ca|0|1
--> NY|0|2
--> ~|1|3
SEL COUNT(*) FROM (SEL customer, amount FROM sale GROUP BY CUBE (customer, amount)) d;
--> 13
SEL id FROM sale GROUP BY id HAVING id > 13;
--> 14
SEL id FROM sale HAVING id > 13;
--> 14
SEL TYPE(COUNT(*)), TYPE(SUM(id)), TYPE(AVG(id)), TYPE(SUM(amount)) FROM sale;
--> INTEGER|INTEGER|FLOAT|DECIMAL(38,2)
SEL MEDIAN(id), VAR_POP(id), PERCENTILE_CONT(.25) WITHIN GROUP (ORDER BY id DESC), PERCENTILE_DISC(.5) WITHIN GROUP (ORDER BY amount) FROM sale;
--> 12|2|13|10.50
SEL TRIM(TRAILING ',' FROM (XMLAGG(TRIM(id) || ',' ORDER BY id DESC) (VARCHAR(100)))) FROM sale WHERE customer = 1;
--> 11, 10
SEL AVG(sold - DATE '2024-01-01'), SUM(INTERVAL '1' HOUR * id), SUM(INTERVAL '1' MONTH * id) FROM sale WHERE customer = 1;
--> 11.5|21|21
SEL SUM(CAST(2000000000 + id AS BIGINT)) FROM sale;
--> 10000000060
SEL SUM(2000000000 + id) FROM sale;
--> error 2616
SEL SUM(99999999999999999999999999999999999999) FROM sale;
--> error 2616
SEL name, COUNT(*) FROM customer GROUP BY state;
--> error 3504
SEL id FROM sale WHERE SUM(amount) > 0;
--> error 3569

-- Set operations take the names and types of the first SELECT.
SEL 'ab' UNION SEL 'cdef' UNION SEL 'AB ' (VARCHAR(3)) MINUS SEL 'ab';
--> cd
SEL 1 UNION ALL SEL 300 UNION ALL SEL NULL UNION ALL SEL 2.7 ORDER BY 1;
--> ~
--> 1
--> 2
--> 300
SEL NULL, 1 UNION SEL DATE '2024-01-01', 2 ORDER BY 2 DESC;
--> 2024-01-01|2
--> ~|1
SEL customer FROM sale INTERSECT SEL NULLIF(id, 2) FROM customer ORDER BY customer;
--> ~
--> 1
SEL customer FROM sale EXCEPT ALL SEL id FROM customer ORDER BY 1;
--> ~
--> 1
--> 2
SEL line FROM (SEL 1 place, CAST('id' AS VARCHAR(20)) line FROM sys_calendar.calendar WHERE calendar_date = CURRENT_DATE UNION SEL 2, CAST(id AS VARCHAR(20)) FROM sale WHERE id = 10) d ORDER BY place;
--> id
--> 10
SEL id FROM customer UNION SEL name FROM customer;
--> error 3654
SEL 1, 2 UNION SEL 1;
--> error 3653

-- WITH, in either order, and recursion.
WITH big AS (SEL * FROM total WHERE amount > 20), total (id, amount) AS (SEL customer, SUM(amount) FROM sale GROUP BY 1)
SEL name FROM big JOIN customer ON customer.id = big.id;
--> Ada
WITH RECURSIVE walk (id, path) AS (
  SEL id, CAST(id AS VARCHAR(5)) FROM customer WHERE id = 1
  UNION ALL SEL c.id, path || '>' || TRIM(c.id) FROM walk w JOIN customer c ON c.id = w.id + 1
) SEL path FROM walk WHERE id > 2 ORDER BY id;
--> 1>2>3
--> 1>2>3
WITH RECURSIVE n (i) AS (SEL 1 UNION ALL SEL i + 1 FROM n) SEL MAX(i) FROM n;
--> error 2616
WITH sale AS (SEL id FROM sale WHERE id = 10) SEL * FROM sale;
--> 10
REPLACE VIEW buyer (who, spent) AS LOCKING ROW FOR ACCESS SEL name, SUM(amount) FROM customer c, sale WHERE customer = c.id GROUP BY 1;
SEL spent FROM buyer WHERE who = 'BOB ';
--> 19.75

-- Only the functions of the manual exist, so no file, setting or extension is in reach.
SEL getenv('HOME');
--> error the function GETENV

SEL * FROM "secret.csv";
--> error 3807
SEL 'it''s''); COPY sale TO ''out.csv''; --' AS "a"") FROM glob('*') --";
--> it's'); COPY sale TO 'out.csv'; --
