/* FastExport writes the berths as lines of text.
   A VARCHAR would keep its two bytes of length in the file, so the line is cast to CHAR. */

.LOGTABLE export_log;
.LOGON harbour/loader;

.BEGIN EXPORT SESSIONS 2;
.EXPORT OUTFILE berths.out MODE RECORD FORMAT TEXT;

SELECT CAST(TRIM(berth) || ',' || TRIM(boat) || ',' || TRIM(owed) AS CHAR(30))
FROM berths
ORDER BY berth;

.END EXPORT;
.LOGOFF;
