-- Text compares without trailing blanks, and without case unless a side is CASESPECIFIC.
SEL id FROM customer WHERE name = 'ada ' ORDER BY 1;
--> 1
--> 3
SEL id FROM customer WHERE code = 'x' ORDER BY 1;
--> 1
--> 3
SEL id FROM customer WHERE name (CASESPECIFIC) = 'ADA';
--> 3
SEL COUNT(*) FROM customer WHERE code (NOT CS) = 'x';
--> 3
SEL id FROM customer WHERE state IN ('NY  ', 'tx') AND name NOT IN ('BOB');
--> 1
SEL id FROM customer WHERE name BETWEEN 'B' AND 'C' AND id IS NOT IN (1, 3) AND id IN 2;
--> 2
SEL 1 WHERE '' = ' ' AND '' IS NOT NULL AND 'a' < 'B' AND 'straße' <> 'STRASSE' AND 'é' = 'É';
--> 1
SEL id FROM customer WHERE id ^= 1 AND id NOT= 2 AND id NE 3 AND id GE 0 AND id LT 9;
--> 4

-- LIKE sees trailing blanks, those of a CHAR too.
SEL id FROM customer WHERE name LIKE 'ada';
--> 1
SEL COUNT(*) FROM customer WHERE state LIKE 'ny';
--> 0
SEL COUNT(*) FROM customer WHERE state LIKE 'ny__' AND state LIKE 'N% ';
--> 2
SEL id FROM customer WHERE code LIKE 'X%';
--> 2
SEL id FROM customer WHERE name LIKE ANY ('b%', '%a  ') AND name NOT LIKE ALL ('z%', 'b%');
--> 3
SEL 1 WHERE '5%' LIKE '5!%' ESCAPE '!' AND '55' NOT LIKE '5!%' ESCAPE '!' AND 'a\b' LIKE 'a\%' AND 12 LIKE '%12';
--> 1
SEL id FROM customer WHERE name LIKE ANY (SEL 'b%' UNION SEL 'z%');
--> 2
SEL COUNT(*) FROM customer WHERE name NOT LIKE ALL (SEL 'b%' UNION SEL 'z%');
--> 2

-- Values of different types.
SEL id FROM customer WHERE id = '2' AND joined = '2021-06-15' AND joined = 1210615 AND joined > DATE '2021-06-14';
--> 2
SEL id FROM sale WHERE amount = 10.5 AND amount > 1.04E1 AND amount < 99999999999999999999999999999999999999;
--> 10
SEL COUNT(*) FROM sale WHERE amount < .00000000000000000000000000000000000001 OR id IN (.00000000000000000000000000000000000001, 14);
--> 2
SEL COUNT(*) FROM sale WHERE CAST(amount AS DECIMAL(38,0)) * 1000000000000000000000000 > CAST(id AS NUMBER);
--> 3
SEL id FROM sale WHERE sold = TIMESTAMP '2024-01-05 13:00:00';
--> 10
SEL 1 WHERE '9007199254740993' <> 9007199254740992;
--> 1
SEL id FROM customer WHERE name = 1;
--> error 2620 'Ada'
SEL id FROM customer WHERE joined = TIME '10:00:00';
--> error 5407

-- Subqueries, and what NULL does to them.
SEL id FROM customer WHERE id NOT IN (SEL customer FROM sale);
SEL id FROM customer WHERE id NOT IN (SEL customer FROM sale WHERE customer IS NOT NULL) ORDER BY 1;
--> 3
--> 4
SEL id FROM customer c WHERE NOT EXISTS (SEL 1 FROM sale WHERE customer = c.id) ORDER BY 1;
--> 3
--> 4
SEL id FROM customer WHERE (id, name) IN (SEL 3, 'ada');
--> 3
SEL id FROM customer WHERE (id, name) NOT IN (SEL id, name FROM customer WHERE id IN (1, 4)) ORDER BY 1;
--> 2
--> 3
SEL id FROM customer WHERE (state, name) NOT IN (SEL 'NY', CAST(NULL AS CHAR(1)));
--> 3
SEL id FROM customer c WHERE (id, 20) IN (SEL customer, amount FROM sale s WHERE s.sold > c.joined) ORDER BY 1;
--> 1
--> 2
SEL id FROM customer c WHERE (name, 10.5) NOT IN (SEL 'ada', amount FROM sale s WHERE s.id = c.id + 9) ORDER BY 1;
--> 2
--> 3
--> 4
SEL id FROM customer c WHERE (name, 20) NOT IN (SEL 'ada', amount FROM sale s WHERE s.id = c.id + 10) ORDER BY 1;
--> 2
--> 3
SEL id FROM customer WHERE (id, state) IN ((1, 'NY'), (2, 'CA'));
--> 1
SEL id FROM sale WHERE amount >= ALL (SEL amount FROM sale WHERE amount IS NOT NULL) AND id < ANY (SEL 12);
--> 11
SEL id, (SEL MAX(amount) FROM sale WHERE customer = c.id), (SEL COUNT(*) FROM sale WHERE customer = c.id) FROM customer c WHERE id IN (2, 3) ORDER BY 1;
--> 2|20.00|2
--> 3|~|0
SEL id, (SEL name FROM customer WHERE customer.id = sale.customer) FROM sale WHERE id > 12 ORDER BY 1;
--> 13|bob
--> 14|~
SEL id, (SEL id FROM sale WHERE customer = c.id) FROM customer c WHERE id = 3;
--> 3|~
SEL (SEL id FROM sale WHERE customer = c.id) FROM customer c;
--> error 3669

-- A row that the query excludes fails nothing.
CREATE TABLE setting (kind VARCHAR(9), text VARCHAR(9));
INSERT setting SEL 'number', '10 ' UNION SEL 'word', 'ten' UNION SEL 'number', '0';
SEL text FROM setting WHERE CAST(text AS INTEGER) > 5 AND kind = 'number';
--> 10 
SEL n FROM (SEL CAST(text AS INTEGER) n FROM setting WHERE kind = 'number') d WHERE n > 5;
--> 10
SEL COUNT(*) FROM setting WHERE kind = 'word' OR text = '0' OR 20 / text = 2;
--> 3
SEL s.amount FROM setting JOIN sale s ON s.id = CAST(text AS INTEGER) AND kind = 'number';
--> 10.50
SEL s.amount FROM setting JOIN sale s ON s.id = CAST(text AS INTEGER) WHERE kind = 'number';
--> 10.50
SEL SUM(CASE WHEN kind = 'number' THEN CAST(text AS INTEGER) END), SUM(TRYCAST(text AS INTEGER)) FROM setting;
--> 10|10
SEL CASE WHEN id > 0 THEN 1 ELSE 1 / 0 END FROM customer WHERE id = 1;
--> 1
SEL 1 / 0 FROM customer WHERE id = 9;

-- Periods hold their beginning and not their end.
SEL id FROM sale WHERE PERIOD(DATE '2024-01-05', DATE '2024-01-20') CONTAINS sold;
--> 10
SEL id FROM sale WHERE (sold, sold + 15) OVERLAPS (DATE '2024-02-01', DATE '2024-01-20');
--> 11
SEL LAST(p), END(p) FROM (SEL PERIOD(DATE '2024-01-01', DATE '2024-02-01') p, PERIOD '(2024-02-01, 2024-03-01)' q) d WHERE p MEETS q AND p PRECEDES q AND q SUCCEEDS p AND NOT p OVERLAPS q;
--> 2024-01-31|2024-02-01
