-- No sum or average passes its type's range in silence, in a group or in a window.
CREATE MULTISET TABLE big (k INT, f FLOAT, d DECIMAL(38,2), i BIGINT, n NUMBER, days INTERVAL DAY(4), span INTERVAL YEAR(4) TO MONTH);
INS big (1, 1e308, 600000000000000000000000000000000000.00, 9223372036854775807, 1.5, INTERVAL '9999' DAY, INTERVAL '9999-01' YEAR TO MONTH);
INS big (2, 1.5e308, 600000000000000000000000000000000000.01, 1, 2, INTERVAL '2' DAY, INTERVAL '1-00' YEAR TO MONTH);
SEL SUM(d), SUM(n), SUM(days), SUM(span) FROM big WHERE k = 2;
--> 600000000000000000000000000000000000.01|2|2|1-00
SEL AVG(days), AVG(span), AVG(n), SUM(f - f), CORR(k, 1) FROM big HAVING AVG(days) = INTERVAL '5000' DAY;
--> 5000|5000-00|1.75|0|~
SEL SUM(f), SUM(d), SUM(days), STDDEV_POP(f) FROM big WHERE k = 0;
--> ~|~|~|~
SEL SUM(f) FROM big;
--> error 2616
SEL k FROM big QUALIFY AVG(f) OVER () > 0;
--> error 2616
SEL STDDEV_POP(f) FROM big;
--> error 2616
SEL SUM(d) FROM big;
--> error 2616
SEL SUM(-d) OVER (ORDER BY k ROWS 1 PRECEDING) FROM big;
--> error 2616
SEL SUM(a.d) FROM big a, big b, big c;
--> error 2616
SEL AVG(a.d) FROM big a, big b, big c;
--> error 2616
SEL SUM(i) OVER () FROM big;
--> error 2616
SEL SUM(days) FROM big;
--> error 7453
SEL SUM(span) OVER () FROM big;
--> error 7453
