SEL COUNT(*) FROM sale WHERE id IN 10, 11, -3 OR id IN (13 TO 20) GROUP BY ();
--> 4
SEL COUNT(*) FROM sale WHERE id NOT IN ANY (10, 11) AND id NOT IN ALL (10, 12) AND id IN SOME (10, 11, 13) AND id > = 11;
--> 2
SEL COUNT(*) FROM (SEL customer, sold FROM sale GROUP BY ROLLUP ((customer, sold))) d;
--> 6
SEL RANK() OVER (ORDER BY amount WITH TIES HIGH), RANK() OVER (ORDER BY amount WITH TIES AVG) (DECIMAL(2,1)), LAG(id IGNORE NULLS, 1) OVER (ORDER BY id)
  FROM sale QUALIFY id = 12;
--> 5|4.5|11
SEL U&'caf#00E9##' UESCAPE '#', HASHAMP() + 1, CURRENT_ROLE;
--> café#|1|~

CT usual (k INTEGER DEFAULT 7, COLUMN (v CHAR(1), w INTEGER) NO AUTO COMPRESS, CONSTRAINT small CHECK (k < 9));
INS usual VALUES ();
ALTER TABLE usual MODIFY CONSTRAINT small CHECK (k < 20);
INS usual SEL 12, 'a', 1 HASH BY RANDOM LOCAL ORDER BY 1;
SEL k, DEFAULT(k), DEFAULT(v), PARTITION FROM usual ORDER BY 1;
--> 7|7|~|0
--> 12|7|~|0
COMMENT ON COLUMN usual.k IS 'the key'; COMMENT ON COLUMN usual.k;
--> the key
COMMENT ON usual IS 'a table'; COMMENT ON TABLE usual;
--> a table

CT parted (k INTEGER, d DATE) PRIMARY INDEX (k) PARTITION BY RANGE_N(d BETWEEN DATE '2024-01-01' AND DATE '2024-12-31' EACH INTERVAL '1' MONTH, UNKNOWN);
INS parted SEL id, sold FROM sale;
DEL parted WHERE PARTITION = 2;
SEL p.PARTITION, PARTITION#L2, COUNT(*) FROM parted p GROUP BY 1, 2 ORDER BY 1;
--> 1|0|2
--> 3|0|1
--> 13|0|1

-- ABORT undoes the transaction only if its condition holds.
ABORT 'no sales' WHERE (SEL COUNT(*) FROM sale) = 0;
ROLLBACK FROM sale WHERE amount > 100;
ABORT 'a refund' WHERE sale.amount < 0;
--> error 3513 a refund
ROLLBACK WORK FROM sale s WHERE s.amount IS NULL;
--> error 3514

-- A bare name is sought in the statement's other databases.
CT east.a (k INTEGER); CT east.b (k INTEGER); CT west.b (k INTEGER); INS east.b (4);
INS east.a SEL k FROM b;
--> changed 1
CREATE VIEW east.both_of AS SEL a.k + b.k AS n FROM a, b; SEL * FROM east.both_of;
--> 8
INS east.a SEL x.k FROM b x, west.b y;
--> error which one?

REPLACE VIEW paid AS SEL * FROM sale WHERE amount > 0 WITH CHECK OPTION; SEL COUNT(*) FROM paid;
--> 3
UPDATE paid SET amount = 0;
--> error WITH CHECK OPTION
CREATE JOIN INDEX by_day AS SEL (sold), (id, ROWID) FROM sale PRIMARY INDEX (sold); COLLECT STATS ON by_day COLUMN sold;
SEL * FROM by_day;
--> error is an index
DROP JOIN INDEX by_day;
CREATE GLOBAL TEMPORARY TABLE scratch (k INTEGER) ON COMMIT PRESERVE ROWS; INS scratch (1); DROP TEMPORARY TABLE scratch; SEL COUNT(*) FROM scratch;
--> 0
DROP TEMPORARY TABLE sale;
--> error no global temporary table
CREATE PROFILE night AS SPOOL = 1E9; BEGIN QUERY LOGGING WITH SQL ON ALL; SET SESSION ACCOUNT = 'batch' FOR SESSION; SET SESSION COLLATION ASCII; SEL 1;
--> 1
CT shown (k SMALLINT TITLE 'Key', d DATE FORMAT 'YYYYMMDD'); INS shown (1, DATE '2024-01-01');
SEL TITLE(k), TITLE(d), FORMAT(k), FORMAT(d), GETQUERYBANDVALUE('=T> a=1; =S> b=2; a=3;', 2, 'A') FROM shown
  WHERE (d, INTERVAL '2' DAY) OVERLAPS (d + 1, d + 5) AND NOT EXISTS (SEL * FROM DBC.AllRightsV);
--> Key|d|-(5)9|YYYYMMDD|3
SHOW STATS VALUES ON shown;
--> COLLECT STATISTICS COLUMN ("k") ON "main"."shown";
DEL usual; INS usual (, , 3); SEL * FROM usual;
--> 7|~|3
SEL role FROM sale;
--> error 5628
