-- Arithmetic.
SEL 7 / 2, -7 / 2, 1.00 / 3.0, 7 MOD -2, -7 MOD 2, 2 ** 3, 100 + 100, 1.5 * 1.25, '0.1' + 0.2, NULL + 1;
--> 3|-3|0.33|1|-1|8|200|1.875|0.3|~
SEL id / 4, amount / 4, amount * 0.075, -amount, CAST(amount AS INTEGER), CAST(amount AS DECIMAL(3,0)), amount / CAST(3 AS NUMBER) * 3 FROM sale WHERE id = 10;
--> 2|2.62|0.78750|-10.50|10|10|10.5
SEL ABS(-3), SIGN(-2.5), ROUND(2.5), ROUND(1234.567, -2), TRUNC(-1.59, 1), FLOOR(-1.5), CEIL(1.2), SQRT(16), LOG(1000), LN(1), POWER(2, 10), RANDOM(4, 4), WIDTH_BUCKET(5, 0, 10, 4);
--> 3|-1|3.0|1200.000|-1.50|-2.0|2.0|4|3|0|1024|4|3
SEL COUNT(DISTINCT r) FROM (SEL RANDOM(1, 2) r FROM sys_calendar.calendar WHERE year_of_calendar = 2000) d;
--> 2
SEL BITAND(12, 10), BITOR(12, 10), BITXOR(12, 10), BITNOT(0), SHIFTLEFT(64, 1), SHIFTRIGHT(-1, 4), GETBIT(5, 2), SETBIT(5, 1), COUNTSET(-1);
--> 8|14|6|-1|-128|15|1|7|8
SEL id / (id - 12) FROM sale;
--> error 2618
SEL id * 2147483647 FROM sale;
--> error 2616

-- Dates.
SEL joined + 1, joined - DATE '2020-01-01', ADD_MONTHS(joined, 1), LAST_DAY(joined + 1), joined / 100, CAST(joined AS INTEGER), 1240309 (DATE), joined - EXTRACT(DAY FROM joined) + 1 FROM customer WHERE id = 1;
--> 2020-02-01|30|2020-02-29|2020-02-29|12001|1200131|2024-03-09|2020-01-01
SEL TRUNC(sold, 'MM'), TRUNC(sold, 'Q'), TD_DAY_OF_WEEK(sold), TD_SYSFNLIB.TD_MONDAY(sold), NEXT_DAY(sold, 'SAT'), WEEKNUMBER_OF_YEAR(sold, 'ISO'), YEAR(sold), DAY(sold), MONTHS_BETWEEN(sold, DATE '2023-12-09') FROM sale WHERE id = 13;
--> 2024-03-01|2024-01-01|7|2024-03-04|2024-03-16|10|2024|9|3
SEL (TIMESTAMP '2024-03-09 10:00:00' - TIMESTAMP '2024-03-07 09:30:15') DAY(4) TO SECOND(0), TIMESTAMP '2024-03-09 23:30:00' + INTERVAL '45' MINUTE, (DATE '2024-03-09' - DATE '2023-12-31') MONTH, CAST((TIME '10:00:00' - TIME '08:30:00' MINUTE(4)) AS INTEGER);
--> 2 00:29:45|2024-03-10 00:15:00|3|90
SEL CAST(sold AS TIMESTAMP(0)) + (TIME '10:20:30' - TIME '00:00:00' HOUR TO SECOND(0)), sold + CAST(id AS INTERVAL DAY), sold - INTERVAL '1' YEAR FROM sale WHERE id = 10;
--> 2024-01-05 10:20:30|2024-01-15|2023-01-05
SEL 1 WHERE DATE = CURRENT_DATE AND LAST_DAY(DATE) >= DATE - 1 AND ADD_MONTHS(DATE, -1) < CURDATE() AND CURRENT_TIMESTAMP(0) <= NOW() AND EXTRACT(SECOND FROM CURRENT_TIME) < 60;
--> 1
SEL TIMESTAMP '2024-03-09 10:00:00+02:00' AT TIME ZONE 'GMT', CAST(TIMESTAMP '2024-03-09 10:00:00' AT LOCAL AS DATE), USER, ZEROIFNULL(name) FROM customer WHERE id = 4;
--> 2024-03-09 08:00:00+00:00|2024-03-09|PINTAIL|0
SEL joined + INTERVAL '1' MONTH FROM customer;
--> error 2665

-- Values as text.
SEL CAST(id AS VARCHAR(9)), CAST(amount AS VARCHAR(9)), CAST(sold AS VARCHAR(10)), '[' || id || ']', TRIM(amount), '[' || (id (CHAR(4))) || ']', CAST(amount AS CHAR(6)) || ']' FROM sale WHERE id = 13;
--> 13|-.25|24/03/09|[         13]|-.25|[    ]|-.25  ]
SEL CAST(CAST(id - 10 AS DECIMAL(5,0)) AS VARCHAR(9)), CAST(amount * 0 AS VARCHAR(9)), CAST(CAST(id AS FLOAT) AS VARCHAR(30)), CAST(CAST(amount AS NUMBER) AS VARCHAR(9)) FROM sale WHERE id = 10;
--> 0.|.00|1.00000000000000E 001|10.5
SEL CAST(CAST(sold AS FORMAT 'YYYYMMDD') AS CHAR(8)), sold (FORMAT 'DDBMMMBYYYY') (CHAR(11)), CAST(sold AS DATE FORMAT 'MM/DD/YYYY') (VARCHAR(10)), CAST((id (FORMAT '9(5)')) AS CHAR(5)), TRIM(amount (FORMAT '$$$,$$9.99')) FROM sale WHERE id = 10;
--> 20240105|05 Jan 2024|01/05/2024|00010|$10.50
SEL TRIM(id) || '|' || COALESCE(name, '') || '|' || COALESCE(state, '') || '|' || COALESCE(CAST(joined AS VARCHAR(10)), '') FROM customer WHERE id IN (1, 4) ORDER BY id;
--> 1|Ada|ny  |2020-01-31
--> 4|||
SEL CAST('09.03.2024' AS DATE FORMAT 'DD.MM.YYYY'), '20240309' (DATE, FORMAT 'YYYYMMDD'), CAST('2024-03-09 01:02:03' AS TIMESTAMP(0)), TRYCAST('x' AS DATE), CAST('12.7' AS INTEGER), CAST('abcdef' AS VARCHAR(2));
--> 2024-03-09|2024-03-09|2024-03-09 01:02:03|~|12|ab
SEL TO_CHAR(sold, 'Dy DD-MON-YYYY'), TO_CHAR(amount, 'FM990.00'), TO_CHAR(id), TO_DATE('9/3/2024', 'DD/MM/YYYY'), TO_TIMESTAMP('2024-03-09 01:02 PM', 'YYYY-MM-DD HH:MI AM'), TO_NUMBER('1.50'), TO_NUMBER('x') FROM sale WHERE id = 13;
--> Sat 09-MAR-2024|-0.25|13|2024-03-09|2024-03-09 13:02:00.000000|1.5|~
SEL '0A0B'XB || '0C'XB, '1F'X, '41'XC, FROM_BYTES('0AFF'XB, 'base16'), TO_BYTES('AB', 'ascii'), BYTES('0A0B'XB);
--> 0A0B0C|31|A|0AFF|4142|2

-- Text.
SEL SUBSTR('abcdef', 2, 3), SUBSTR('abcdef', -1, 4), SUBSTRING('abcdef' FROM 5), SUBSTR(1234, 3, 2), LEFT('abc', 2), RIGHT('abc', 2), 'a' !! 'b', 'a' || NULL, CONCAT('a', 'b', 'c');
--> bcd|ab|ef|12|ab|bc|ab|~|abc
SEL CHARS(state), CHARACTER_LENGTH(name), LENGTH(state), CHAR(TRIM(name)), UPPER(state) || ']', LOWER(name) || ']', INITCAP('ada o''neil'), REVERSE('ab') FROM customer WHERE id = 3;
--> 4|5|2|3|CA  ]|ada  ]|Ada O'Neil|ba
SEL TRIM(LEADING '0' FROM '0070'), TRIM(BOTH FROM ' a ') || ']', TRIM(TRAILING FROM ' a ') || ']', LTRIM('xyab', 'yx'), LPAD('7', 3, '0'), RPAD('abcd', 2), LENGTH(TRIM(CHR(160) || 'a'));
--> 70|a]| a]|ab|007|ab|2
SEL INDEX('abcB', 'B'), POSITION('B' IN 'abcB' (CS)), INSTR('abcB', 'B'), INSTR('a.b.c', '.', -1), INSTR('a.b.c', '.', 1, 2), LOCATE('c', 'abc');
--> 2|4|4|4|4|3
SEL OREPLACE('a-b-c', '-', '+'), OREPLACE('a-b', '-', NULL), OREPLACE('a-b', '-'), OTRANSLATE('a1b2', '12a', 'x'), STRTOK('a,,b;c', ',;', 2), STRTOK('a', ',', 2), NVP('a=1&ab=2', 'ab');
--> a+b+c|ab|ab|xb|b|~|2
SEL REGEXP_REPLACE('a1b22', '[0-9]+', '#'), REGEXP_REPLACE('aAa', 'a', 'x', 1, 2, 'i'), REGEXP_REPLACE('ab', '(a)(b)', '\2\1'), REGEXP_SUBSTR('a1b22', '\d+', 1, 2), REGEXP_SUBSTR('a', '\d'), REGEXP_SIMILAR('12', '\d+'), REGEXP_SIMILAR('12a', '\d+', 'c'), REGEXP_INSTR('ab1', '[[:digit:]]');
--> a#b#|axa|ba|22|~|1|0|3
SEL REGEXP_SUBSTR('k=12', '(?<==)\d+'), REGEXP_SUBSTR('k=12', '=\K.'), REGEXP_REPLACE('aabcc', '(.)\1', '\1'), REGEXP_REPLACE('a[b]&~', '[][&&~~]'), REGEXP_REPLACE('<a{.', '\<|{|\Q.\E'), REGEXP_REPLACE('a-b.c!', '[^\w-.]'), REGEXP_REPLACE('a' || CHR(9), '[\000-\037]');
--> 12|1|abc|ab|a|a-b.c|a
SEL REGEXP_SIMILAR(RPAD('a', 60, 'a'), '(a*)*\1b(?=c)');
--> error 9134
SEL TRANSLATE_CHK('aЖ' USING UNICODE_TO_LATIN), TRANSLATE('é' USING UNICODE_TO_LATIN), ASCII(TRANSLATE('Ж' USING UNICODE_TO_LATIN WITH ERROR)), CHAR2HEXINT('A'), ASCII('A'), SOUNDEX('Robert'), EDITDISTANCE('kitten', 'sitting');
--> 2|é|26|0041|65|R163|3

-- Choices.
SEL NVL(name, 'none'), ZEROIFNULL(NULLIFZERO(id - 4)), NVL2(name, 1, 2), DECODE(name, 'a', 1, NULL, 2, 3), NULLIF('  ', ''), GREATEST(1, 2.5), LEAST('b', 'A'), GREATEST(1, NULL), COALESCE(joined, DATE '9999-12-31'), CASE id WHEN 4 THEN 1.5 ELSE 10 END FROM customer WHERE id = 4;
--> none|0|2|2|~|2.5|A|~|9999-12-31|1.5

SEL HASHROW(id) FROM sale;
--> error cannot be reproduced
SEL OREPLCE('a', 'b');
--> error did you mean OREPLACE?
SEL SUBSTR('a');
--> error takes 2 to 3 arguments
SEL NEW JSON('{"a":1}'), NEW JSON('[]', UNICODE);
--> {"a":1}|[]
SEL NEW JSON('{');
--> error 7548
SEL COUNT(*) FROM DBC.DBCInfo WHERE InfoKey = 'version' AND InfoData LIKE 'Pintail %';
--> 1
SEL CAST('02/01/2020 13:02:03.123456' AS TIMESTAMP(6) FORMAT 'DD/MM/YYYYBHH:MI:SS.SSSSSS');
--> 2020-01-02 13:02:03.123456
SEL CAST('02/01/2020 13:02:07' AS TIMESTAMP(0) FORMAT 'DD/MM/YYYYBHH:MI:MI');
--> error 6760
SEL TD_WEEK_BEGIN(DATE '2024-03-10'), TD_WEEK_BEGIN(DATE '2024-03-10', 'ISO'), TD_WEEK_END(DATE '2024-03-09', 'ISO');
--> 2024-03-10|2024-03-04|2024-03-10
SEL CAST(TIME AS INTEGER) / 1000000, CAST(TIME '13:02:03' AS INTEGER);
--> 0|130203
SET SESSION CHARACTER SET UNICODE PASS THROUGH ON; SEL 1;
--> 1
SEL UNTIL_CHANGED;
--> error UNTIL_CHANGED
SEL GREATEST('-5', 0), LEAST('50', 100), GREATEST('9', '10');
--> 0|50|9
SEL CAST(CAST(TIME '10:11:12' AS FORMAT 'HHhMImSSs') AS VARCHAR(12));
--> 10h11m12s
SEL CAST('09/03/2024 10:03:12' AS TIMESTAMP(0) FORMAT 'DD/MM/YYYYBHH:MM:SS');
--> error 6760
SEL 1 WHERE 123 LIKE '1%';
--> 1
