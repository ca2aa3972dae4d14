SELECT l_return, l_status, SUM(l_quantity), SUM(l_price), SUM(l_price * (1 - l_discount)),
    SUM(l_price * (1 - l_discount) * (1 + l_tax)), AVG(l_quantity), AVG(l_price), AVG(l_discount), COUNT(*)
FROM line WHERE l_shipped <= DATE '1998-09-01' - INTERVAL '90' DAY GROUP BY 1, 2 ORDER BY 1, 2;

SELECT TOP 100 s_balance, s_name, n_name, p_key
FROM part JOIN stock ON k_part = p_key JOIN supplier ON s_key = k_supplier JOIN nation ON n_key = s_nation JOIN region ON r_key = n_region
WHERE p_size = 15 AND p_type LIKE '%BRASS' AND r_name = 'REGION D' AND k_cost = (
    SELECT MIN(k.k_cost) FROM stock k, supplier s, nation n, region r
    WHERE k.k_part = part.p_key AND s.s_key = k.k_supplier AND n.n_key = s.s_nation AND r.r_key = n.n_region AND r.r_name = 'REGION D')
ORDER BY 1 DESC, 3, 2, 4;

SELECT TOP 10 l_order, SUM(l_price * (1 - l_discount)) AS revenue, o_date
FROM customer JOIN orders ON o_customer = c_key JOIN line ON l_order = o_key
WHERE c_segment = 'BUILDING' AND o_date < DATE '1995-03-15' AND l_shipped > DATE '1995-03-15'
GROUP BY 1, 3 ORDER BY 2 DESC, 3, 1;

SELECT o_priority, COUNT(*) FROM orders
WHERE o_date >= DATE '1993-07-01' AND o_date < DATE '1993-07-01' + INTERVAL '3' MONTH
    AND EXISTS (SELECT * FROM line WHERE l_order = o_key AND l_promised < l_received)
GROUP BY 1 ORDER BY 1;

SELECT n_name, SUM(l_price * (1 - l_discount)) AS revenue FROM customer, orders, line, supplier, nation, region
WHERE o_customer = c_key AND l_order = o_key AND s_key = l_supplier AND c_nation = s_nation AND n_key = s_nation
    AND r_key = n_region AND r_name = 'REGION C' AND o_date BETWEEN DATE '1994-01-01' AND DATE '1994-12-31'
GROUP BY 1 ORDER BY 2 DESC;

SELECT SUM(l_price * l_discount) FROM line
WHERE l_shipped >= DATE '1994-01-01' AND l_shipped < DATE '1994-01-01' + INTERVAL '1' YEAR
    AND l_discount BETWEEN 0.06 - 0.01 AND 0.06 + 0.01 AND l_quantity < 24;

SELECT seller.n_name, buyer.n_name, EXTRACT(YEAR FROM l_shipped), SUM(l_price * (1 - l_discount))
FROM supplier, line, orders, customer, nation seller, nation buyer
WHERE s_key = l_supplier AND o_key = l_order AND c_key = o_customer AND seller.n_key = s_nation AND buyer.n_key = c_nation
    AND (seller.n_name = 'NATION F' AND buyer.n_name = 'NATION G' OR seller.n_name = 'NATION G' AND buyer.n_name = 'NATION F')
    AND l_shipped BETWEEN DATE '1995-01-01' AND DATE '1996-12-31'
GROUP BY 1, 2, 3 ORDER BY 1, 2, 3;

SELECT yr, CAST(SUM(CASE WHEN seller = 'NATION B' THEN volume ELSE 0 END) AS DOUBLE PRECISION) / SUM(volume)
FROM (SELECT EXTRACT(YEAR FROM o_date) AS yr, l_price * (1 - l_discount) AS volume, theirs.n_name AS seller
    FROM part, supplier, line, orders, customer, nation ours, nation theirs, region
    WHERE p_key = l_part AND s_key = l_supplier AND o_key = l_order AND c_key = o_customer AND ours.n_key = c_nation
        AND r_key = ours.n_region AND r_name = 'REGION B' AND theirs.n_key = s_nation
        AND o_date BETWEEN DATE '1995-01-01' AND DATE '1996-12-31' AND p_type = 'CHEAP COATED STEEL') sales
GROUP BY 1 ORDER BY 1;

SELECT n_name, EXTRACT(YEAR FROM o_date), SUM(l_price * (1 - l_discount) - k_cost * l_quantity)
FROM part, supplier, line, stock, orders, nation
WHERE s_key = l_supplier AND k_supplier = l_supplier AND k_part = l_part AND p_key = l_part AND o_key = l_order
    AND n_key = s_nation AND p_name LIKE '%green%'
GROUP BY 1, 2 ORDER BY 1, 2 DESC;

SELECT TOP 20 c_key, c_name, SUM(l_price * (1 - l_discount)) AS revenue, c_balance, n_name, c_phone
FROM customer JOIN orders ON o_customer = c_key JOIN line ON l_order = o_key JOIN nation ON n_key = c_nation
WHERE o_date >= DATE '1993-10-01' AND o_date < DATE '1994-01-01' AND l_return = 'R'
GROUP BY 1, 2, 4, 5, 6 ORDER BY 3 DESC, 1;

SELECT TOP 1000 k_part, SUM(k_cost * k_quantity) AS worth FROM stock, supplier, nation
WHERE s_key = k_supplier AND n_key = s_nation AND n_name = 'NATION G'
GROUP BY 1 HAVING SUM(k_cost * k_quantity) > (
    SELECT SUM(k_cost * k_quantity) * 0.0001 FROM stock, supplier, nation
    WHERE s_key = k_supplier AND n_key = s_nation AND n_name = 'NATION G')
ORDER BY 2 DESC, 1;

SELECT l_mode, SUM(CASE WHEN o_priority IN ('1-URGENT', '2-HIGH') THEN 1 ELSE 0 END),
    SUM(CASE WHEN o_priority <> '1-URGENT' AND o_priority <> '2-HIGH' THEN 1 ELSE 0 END)
FROM orders JOIN line ON l_order = o_key
WHERE l_mode IN ('MAIL', 'SHIP') AND l_promised < l_received AND l_shipped < l_promised
    AND l_received BETWEEN DATE '1994-01-01' AND DATE '1994-12-31'
GROUP BY 1 ORDER BY 1;

SELECT placed, COUNT(*) FROM (
    SELECT c_key, COUNT(o_key) AS placed
    FROM customer LEFT JOIN orders ON o_customer = c_key AND o_note NOT LIKE '%plum%gold%' GROUP BY 1) counted
GROUP BY 1 ORDER BY 2 DESC, 1 DESC;

SELECT 100 * CAST(SUM(CASE WHEN p_type LIKE 'PROMO%' THEN l_price * (1 - l_discount) ELSE 0 END) AS DOUBLE PRECISION)
    / SUM(l_price * (1 - l_discount)) AS share_sold
FROM line JOIN part ON p_key = l_part WHERE l_shipped >= DATE '1995-09-01' AND l_shipped < DATE '1995-10-01';

WITH earned (seller, revenue) AS (
    SELECT l_supplier, SUM(l_price * (1 - l_discount)) FROM line
    WHERE l_shipped >= DATE '1996-01-01' AND l_shipped < DATE '1996-04-01' GROUP BY 1)
SELECT s_key, s_name, revenue FROM supplier JOIN earned ON seller = s_key
WHERE revenue = (SELECT MAX(revenue) FROM earned) ORDER BY 1;

SELECT TOP 1000 p_brand, p_type, p_size, COUNT(DISTINCT k_supplier) FROM stock JOIN part ON p_key = k_part
WHERE p_brand <> 'Brand 25' AND p_type NOT LIKE 'MEDIUM POLISHED%' AND p_size IN (3, 9, 14, 19, 23, 36, 45, 49)
    AND k_supplier NOT IN (SELECT s_key FROM supplier WHERE s_note LIKE '%buyers%complain%')
GROUP BY 1, 2, 3 ORDER BY 4 DESC, 1, 2, 3;

SELECT CAST(SUM(l_price) AS DOUBLE PRECISION) / 7 FROM line JOIN part ON p_key = l_part
WHERE p_brand = 'Brand 23' AND p_box = 'MED BOX'
    AND l_quantity < (SELECT 0.2 * AVG(other.l_quantity) FROM line other WHERE other.l_part = part.p_key);

SELECT TOP 100 c_name, c_key, o_key, o_date, o_total, SUM(l_quantity)
FROM customer JOIN orders ON o_customer = c_key JOIN line ON l_order = o_key
WHERE o_key IN (SELECT l_order FROM line GROUP BY 1 HAVING SUM(l_quantity) > 190)
GROUP BY 1, 2, 3, 4, 5 ORDER BY 5 DESC, 4, 3;

SELECT SUM(l_price * (1 - l_discount)) FROM line, part
WHERE p_key = l_part AND p_brand = 'Brand 12' AND p_box IN ('SM CASE', 'SM BOX', 'SM PACK') AND l_quantity BETWEEN 1 AND 1 + 10
        AND p_size BETWEEN 1 AND 5 AND l_mode IN ('AIR', 'EXPRESS') AND l_handling = 'BY HAND'
    OR p_key = l_part AND p_brand = 'Brand 23' AND p_box IN ('MED BAG', 'MED BOX', 'MED PACK') AND l_quantity BETWEEN 10 AND 10 + 10
        AND p_size BETWEEN 1 AND 10 AND l_mode IN ('AIR', 'EXPRESS') AND l_handling = 'BY HAND'
    OR p_key = l_part AND p_brand = 'Brand 34' AND p_box IN ('LG CASE', 'LG BOX', 'LG PACK') AND l_quantity BETWEEN 20 AND 20 + 10
        AND p_size BETWEEN 1 AND 15 AND l_mode IN ('AIR', 'EXPRESS') AND l_handling = 'BY HAND';

SELECT s_name, s_balance FROM supplier JOIN nation ON n_key = s_nation
WHERE n_name = 'NATION D' AND s_key IN (
    SELECT k_supplier FROM stock WHERE k_part IN (SELECT p_key FROM part WHERE p_name LIKE 'moss%') AND k_quantity > (
        SELECT 0.5 * SUM(l_quantity) FROM line
        WHERE l_part = k_part AND l_supplier = k_supplier AND l_shipped BETWEEN DATE '1994-01-01' AND DATE '1994-12-31'))
ORDER BY 1;

SELECT TOP 100 s_name, COUNT(*) FROM supplier, line late, orders, nation
WHERE s_key = late.l_supplier AND o_key = late.l_order AND o_status = 'F' AND late.l_received > late.l_promised
    AND n_key = s_nation AND n_name = 'NATION U'
    AND EXISTS (SELECT * FROM line o WHERE o.l_order = late.l_order AND o.l_supplier <> late.l_supplier)
    AND NOT EXISTS (SELECT * FROM line o WHERE o.l_order = late.l_order AND o.l_supplier <> late.l_supplier AND o.l_received > o.l_promised)
GROUP BY 1 ORDER BY 2 DESC, 1;

SELECT area, COUNT(*), SUM(c_balance) FROM (
    SELECT SUBSTR(c_phone, 1, 2) AS area, c_balance FROM customer
    WHERE SUBSTR(c_phone, 1, 2) IN ('13', '17', '18', '23', '29', '30', '31')
        AND c_balance > (SELECT AVG(c_balance) FROM customer
            WHERE c_balance > 0 AND SUBSTR(c_phone, 1, 2) IN ('13', '17', '18', '23', '29', '30', '31'))
        AND NOT EXISTS (SELECT * FROM orders WHERE o_customer = c_key)) idle
GROUP BY 1 ORDER BY 1;
