/* Writes each region's sales of the night, and of all nights. */

.LOGTABLE seeds.sales_log;
.LOGON depot/loader;

.BEGIN EXPORT;
.EXPORT OUTFILE work/sales.txt MODE RECORD FORMAT TEXT;

SELECT CAST(
  region
  || ',' || TRIM(SUM(CASE WHEN s.night = t.night THEN amount ELSE 0 END) (FORMAT 'Z(8)9.99'))
  || ',' || TRIM(SUM(amount) (FORMAT 'Z(8)9.99'))
  AS CHAR(40))
FROM seeds.sales s CROSS JOIN seeds.tonight t
GROUP BY region
ORDER BY region;

.END EXPORT;
.LOGOFF;
