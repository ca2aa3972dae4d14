/* MultiLoad applies the day's arrivals and departures to the table of the FastLoad example.
   The script ends with return code 4 if a record was refused while it was read. */

.LOGTABLE berths_log;
.LOGON harbour/loader;
.SET target TO 'berths';

DROP TABLE ET_&target;
DROP TABLE UV_&target;

.BEGIN IMPORT MLOAD TABLES &target ERRLIMIT 10;

.LAYOUT movement;
.FILLER way * VARCHAR(3);
.FIELD berth * VARCHAR(3);
.FIELD boat * VARCHAR(12);

.DML LABEL arrive DO INSERT FOR MISSING UPDATE ROWS;
UPDATE &target SET boat = :boat WHERE berth = :berth;
INSERT INTO &target (berth, boat) VALUES (:berth, :boat);

.DML LABEL depart;
DELETE FROM &target WHERE berth = :berth;

.IMPORT INFILE examples/multiload/movements.csv FROM 2 FORMAT VARTEXT ',' LAYOUT movement
  APPLY arrive WHERE way = 'in'
  APPLY depart WHERE way = 'out';

.END MLOAD;

.IF &SYSETCNT > 0 THEN;
  .LOGOFF 4;
.ENDIF;
.LOGOFF;
