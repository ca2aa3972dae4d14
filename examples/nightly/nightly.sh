#!/bin/sh
# One night of a seed merchant's warehouse: nightly.sh YYYY-MM-DD
# A night that has failed is mended and run again from its start.
set -u
night=$1

fail() {
  echo "$night: $1 failed with $2; see logs/$1.log" >&2
  exit "$2"
}

mkdir -p work logs
cp "feeds/$night/growers.csv" "feeds/$night/orders.txt" work || exit 8

fastload < growers.fl > logs/growers.log 2>&1 || fail growers $?
refused=$(awk -F= '/Total Error Table/ { rows += $2 } END { print rows }' logs/growers.log)
[ "$refused" -eq 0 ] || fail growers 4

mload < orders.ml > logs/orders.log 2>&1 || fail orders $?

bteq > logs/transform.log 2>&1 <<EOF || fail transform $?
.LOGON depot/loader
.SET MAXERROR 1
DELETE FROM seeds.tonight;
INSERT INTO seeds.tonight VALUES (DATE '$night');
.RUN FILE = growers.btq
CALL seeds.book_orders (booked);
.QUIT
EOF

fexp < sales.fx > logs/sales.log 2>&1 || fail sales $?
sed 's/ *$//' work/sales.txt > "sales-$night.csv"
echo "$night: $(awk '/UTY8722/ { print $4 }' logs/sales.log) regions in sales-$night.csv"
