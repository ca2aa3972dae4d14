CT yield (farm VARCHAR(5), crop CHAR(4), tons INTEGER);
INS yield SEL 'north' (VARCHAR(5)), 'rye' (CHAR(4)), 3 UNION ALL SEL 'north', 'RYE', 4 UNION ALL SEL 'north', 'oats', 5 UNION ALL SEL 'south', 'oats', 9;

-- PIVOT groups by every column that it does not use.
SEL farm, rye, oats FROM yield PIVOT (SUM(tons) FOR crop IN ('rye', 'oats')) p ORDER BY 1;
--> north|7|5
--> south|~|9
SEL r_most, r_n, o_n FROM (SEL crop, tons FROM yield) d PIVOT (MAX(tons) AS most, COUNT(*) n FOR crop IN ('rye' AS r, 'oats' o)) AS p;
--> 4|2|2
SEL a, b FROM yield PIVOT (SUM(tons) FOR (farm, crop) IN (('north', 'oats'), ('south', 'rye'))) p (a, b);
--> 5|~

CT wide (k INTEGER, a INTEGER, b DECIMAL(3,1), x CHAR(1), y CHAR(1));
INS wide (1, 10, NULL, 'p', NULL);
INS wide (2, NULL, 2.5, NULL, 'q');
SEL k, what, n FROM wide UNPIVOT (n FOR what IN (a, b AS 'bee')) u ORDER BY 1;
--> 1|a|10.0
--> 2|bee|2.5
SEL * FROM wide UNPIVOT INCLUDE NULLS ((n, c) FOR what IN ((a, x), (b, y))) u WHERE k = 1 ORDER BY 2;
--> 1|a_x|10.0|p
--> 1|b_y|~|~
SEL * FROM TD_UNPIVOT (ON (SEL k, x, y FROM wide) USING VALUE_COLUMNS ('c') UNPIVOT_COLUMN ('what')
  COLUMN_LIST ('x', 'y') COLUMN_ALIAS_LIST ('first', 'second')) u ORDER BY 1;
--> 1|first|p
--> 2|second|q
SEL * FROM wide UNPIVOT (n FOR what IN (a, z)) u;
--> error 5628

-- A table function reads the table that its arguments name.
CT tags (k INTEGER, list VARCHAR(20));
INS tags SEL 1, 'a,,b;c' (VARCHAR(20)) UNION ALL SEL 2, NULL UNION ALL SEL 3, 'x' || CHR(31) || CHR(30) || '1';
SEL * FROM TABLE (STRTOK_SPLIT_TO_TABLE(tags.k, tags.list, ',;') RETURNS (k INTEGER, n INTEGER, w VARCHAR(9))) d WHERE d.k < 3 ORDER BY 1, 2;
--> 1|1|a
--> 1|2|b
--> 1|3|c
SEL COUNT(*) FROM tags t, TABLE (STRTOK_SPLIT_TO_TABLE(t.k, t.list, ',') RETURNS (k INTEGER, n INTEGER, w VARCHAR(9))) d WHERE t.k = d.k AND d.w = t.list;
--> 1
WITH c AS (SEL * FROM tags WHERE k = 1)
SEL n, w FROM TABLE (REGEXP_SPLIT_TO_TABLE(c.k, c.list, '[,;]', 'c') RETURNS (k INTEGER, n INTEGER, w VARCHAR(9) CHARACTER SET UNICODE)) d ORDER BY 1;
--> 1|a
--> 2|~
--> 3|b
--> 4|c
SEL w FROM TABLE (REGEXP_SPLIT_TO_TABLE(1, 'hi', '(?=.)', 'i') RETURNS (k INTEGER, n INTEGER, w CHAR(1))) d ORDER BY n;
--> h
--> i
SEL * FROM TABLE (CSVLD('7,"a,""b""",', ',', '"') RETURNS (a VARCHAR(9), b VARCHAR(9), c VARCHAR(9))) d;
--> 7|a,"b"|~
SEL * FROM TABLE (CSV(NEW VARIANT_TYPE(wide.k, wide.a AS n, wide.x), ';', '"') RETURNS (line VARCHAR(30))) d ORDER BY 1;
--> 1;10;"p"
--> 2;;

-- Samples do not share rows.
SEL s, COUNT(*) FROM (SEL id, SAMPLEID AS s FROM sale SAMPLE 3, 1, 4) d GROUP BY 1 ORDER BY 1;
--> 1|3
--> 2|1
--> 3|1
SEL customer, SAMPLEID FROM sale SAMPLE WHEN customer = 1 THEN .5 WHEN customer = 2 THEN 2 END ORDER BY 2;
--> 1|1
--> 2|2
--> 2|2
