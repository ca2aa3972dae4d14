/* Stages the day's orders. A later line corrects an order, or cancels it. */

.LOGTABLE seeds.orders_log;
.LOGON depot/loader;
DATABASE seeds;

DROP TABLE ET_order_stage;
DROP TABLE UV_order_stage;
DELETE FROM order_stage;

.BEGIN IMPORT MLOAD TABLES order_stage;

.LAYOUT order_line;
.FILLER action 1 CHAR(1);
.FIELD order_no 3 CHAR(4);
.FIELD grower 8 CHAR(3);
.FIELD amount 12 CHAR(7);

.DML LABEL place DO INSERT FOR MISSING UPDATE ROWS;
UPDATE order_stage SET grower = :grower, amount = :amount WHERE order_no = :order_no;
INSERT INTO order_stage.*;

.DML LABEL cancel;
DELETE FROM order_stage WHERE order_no = :order_no;

.IMPORT INFILE work/orders.txt FORMAT TEXT LAYOUT order_line
  APPLY place WHERE action = 'P'
  APPLY cancel WHERE action = 'C';

.END MLOAD;

.IF &SYSETCNT + &SYSUVCNT + &SYSNOAPLYCNT > 0 THEN;
  .LOGOFF 4;
.ENDIF;
.LOGOFF;
