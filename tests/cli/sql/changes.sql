CREATE SET TABLE t (k INTEGER NOT NULL, v VARCHAR(3) DEFAULT 'new', n DECIMAL(4,1) CHECK (n >= 0)) UNIQUE PRIMARY INDEX (k);

-- Every spelling of INSERT. Text is cut, and a fraction rounds to even.
INS t (1, 'abcdef', 0.25);
INSERT INTO t (n, k) VALUES ('1.5', 2.9);
INSERT t (k = 3, v = NULL);
INSERT t (4, NULL, 4);
INSERT t VALUES ((SEL COUNT(*) + 1 FROM t), DEFAULT, CASE WHEN 1 = 1 THEN 5 END);
SEL * FROM t ORDER BY 1;
--> 1|abc|0.2
--> 2|new|1.5
--> 3|~|~
--> 4|~|4.0
--> 5|new|5.0

-- A statement changes all its rows or none.
INSERT t (1, 'b', 1);
--> error 2801 duplicate key (1)
INSERT t (v) VALUES ('a');
--> error 3811
INSERT t (6, 'a');
--> error 3812
INSERT t SEL customer + 5, 'a', 1 FROM sale WHERE id > 12;
--> error 3604
INSERT t SEL id, 'a', amount FROM sale;
--> error 5317
INSERT t SEL id, 'a', amount * 100 FROM sale;
--> error 2616 for column `n`
UPDATE t SET k = 1 WHERE k = 2;
--> error 2801
UPDATE t SET n = v WHERE k > 1;
--> error 2620
SEL COUNT(*), SUM(k), SUM(n) FROM t;
--> 5|15|10.7

-- Every value is computed from the row as it was.
UPD t SET k = k + 1, n = k ALL;
--> changed 5
UPDATE t SET v = DEFAULT, n = (SEL MAX(n) FROM t b WHERE b.k < t.k) WHERE v IS NULL;
--> changed 2
SEL k, n FROM t WHERE v = 'NEW' ORDER BY 1;
--> 3|2.0
--> 4|2.0
--> 5|3.0
--> 6|5.0

-- Joined UPDATE and DELETE.
UPDATE a FROM t a, customer c SET v = c.name WHERE a.k = c.id;
--> changed 3
UPDATE t FROM (SEL customer, SUM(amount) total FROM sale GROUP BY 1) s SET n = s.total WHERE k = s.customer;
--> changed 1
UPDATE t SET n = sale.amount WHERE t.k = sale.id - 5 AND sale.amount > 0;
--> changed 2
SEL * FROM t ORDER BY 1;
--> 2|bob|19.8
--> 3|ADA|2.0
--> 4|~|2.0
--> 5|new|10.5
--> 6|new|20.0
UPDATE t FROM sale s SET n = 1 WHERE k = s.customer;
--> error 7547
DELETE t FROM t, sale s WHERE k = s.customer;
--> changed 1
DELETE FROM t WHERE v = customer.name;
--> changed 1
DEL FROM t a WHERE NOT EXISTS (SEL 1 FROM sale WHERE amount = a.n);
--> changed 1

-- Upsert and MERGE.
UPDATE t SET n = n + 1 WHERE k = 1 ELSE INSERT t (1, 'ups', 0);
UPDATE t SET n = n + 1 WHERE k = 1 ELSE INSERT t (1, 'ups', 0);
MERGE INTO t USING customer c ON k = c.id WHEN MATCHED THEN UPDATE SET v = c.state, n = n + 1 WHEN NOT MATCHED THEN INSERT (k, v) VALUES (c.id, c.name);
--> changed 4
MERGE t AS a USING VALUES (9, 'val') AS s (k, v) ON a.k = s.k WHEN NOT MATCHED THEN INSERT (s.k, s.v, 9);
MERGE INTO t USING (SEL id FROM customer WHERE id > 1) s ON k = id WHEN MATCHED THEN DELETE;
--> changed 3
SEL k, TRIM(v), n FROM t ORDER BY 1;
--> 1|ny|2.0
--> 5|new|10.5
--> 6|new|20.0
--> 9|val|9.0
MERGE INTO t USING sale s ON k = s.customer WHEN MATCHED THEN UPDATE SET n = 0;
--> error 7547
MERGE INTO t USING (SEL * FROM sale WHERE customer = 2) s ON k = s.customer WHEN NOT MATCHED THEN INSERT (s.customer, 'two', 0);
--> error 2801

-- Through a view.
CREATE VIEW fresh (id, amount) AS SEL k, n FROM t WHERE v = 'new';
INSERT fresh (7, 7);
UPDATE fresh SET amount = amount * 2 WHERE id > 5;
--> changed 2
DELETE fresh;
--> changed 3
DELETE t ALL;
--> changed 2

-- A transaction sees its own changes, and a failure undoes it.
BT; INSERT t (1, 'a', 1); UPDATE t SET k = 2; INSERT t (1, 'a', 1); UPDATE t SET n = 3 WHERE k = 2; DELETE t WHERE k = 1; ET;
BT; INSERT t (5, 'a', 1); INSERT t (2, 'b', 1); ET;
--> error 2801
SEL * FROM t;
--> 2|a|3.0
CREATE TABLE one_row AS (SEL 1 AS a) WITH DATA; INS one_row SEL 1; INS one_row SEL 2; SEL a FROM one_row ORDER BY a;
--> 1
--> 2
CT clocks (a TIME(0), b TIMESTAMP(3) WITH TIME ZONE); SEL ColumnLength FROM DBC.ColumnsV WHERE TableName = 'clocks' ORDER BY ColumnId;
--> 8
--> 29
CT fine (d DEC(38,18), v VARCHAR(30), w DEC(38,0), b BYTE(4)); INS fine ('0.123456789012345678', '0.123456789012345678', 123456789012345678901234567, '0A'XB);
SEL COUNT(*) FROM fine WHERE d = '0.123456789012345678' AND d <> '0.123456789012346' AND d = v AND w = '123456789012345678901234567' AND b = '0A'XB;
--> 1
CT few (i BYTEINT GENERATED ALWAYS AS IDENTITY (START WITH 127), a INT); INS few (a) VALUES (1); INS few (a) VALUES (2);
--> error 5753
