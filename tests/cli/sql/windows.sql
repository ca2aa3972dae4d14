-- Without ROWS an aggregate covers the whole partition, and LAST_VALUE stops at the current row.
SEL id, SUM(amount) OVER (PARTITION BY customer ORDER BY id), SUM(amount) OVER (ORDER BY id ROWS UNBOUNDED PRECEDING),
    LAST_VALUE(id) OVER (ORDER BY amount, id), COUNT(*) OVER (ORDER BY id ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING)
FROM sale ORDER BY 1;
--> 10|30.50|10.50|10|4
--> 11|30.50|30.50|11|3
--> 12|19.75|50.50|12|2
--> 13|19.75|50.25|13|1
--> 14|~|50.25|14|0
SEL RANK() OVER (ORDER BY amount DESC), DENSE_RANK() OVER (ORDER BY amount), LAG(id, 1, 0) OVER (ORDER BY id),
    LEAD(sold) OVER (ORDER BY id), LAST_VALUE(amount IGNORE NULLS) OVER (ORDER BY id), MIN(id) OVER (ORDER BY id ROWS BETWEEN 1 PRECEDING AND 1 PRECEDING)
FROM sale QUALIFY id IN (10, 14) ORDER BY id;
--> 3|3|0|2024-01-20|10.50|~
--> 5|1|13|~|-0.25|13
SEL id FROM customer QUALIFY ROW_NUMBER() OVER (PARTITION BY name ORDER BY joined DESC) = 1 ORDER BY 1;
--> 2
--> 3
--> 4
SEL MAX(name) OVER (), MIN(state) OVER (ORDER BY id ROWS 1 PRECEDING) FROM customer QUALIFY ROW_NUMBER() OVER (ORDER BY id) = 4;
--> bob|ca
SEL customer, SUM(amount) total, 100 * total / SUM(total) OVER (), RANK() OVER (ORDER BY SUM(amount) DESC) place FROM sale GROUP BY 1 QUALIFY place = 1;
--> 1|30.50|60.70|1
SEL DISTINCT COUNT(*) OVER (PARTITION BY state) FROM customer ORDER BY 1;
--> 1
--> 2
SEL SUM(1) OVER (ROWS UNBOUNDED PRECEDING) n, ROW_NUMBER() OVER (ORDER BY 1) - n FROM sale QUALIFY n = 5;
--> 5|0
SEL id, (SEL name FROM customer WHERE id = s.customer) FROM sale s QUALIFY RANK() OVER (ORDER BY id) = 3;
--> 12|bob

-- RESET WHEN starts a new partition, and may look at other rows.
SEL id, ROW_NUMBER() OVER (ORDER BY id RESET WHEN amount < 0),
    SUM(amount) OVER (ORDER BY id RESET WHEN amount <= MIN(amount) OVER (ORDER BY id ROWS BETWEEN 1 PRECEDING AND 1 PRECEDING) ROWS UNBOUNDED PRECEDING)
FROM sale ORDER BY 1;
--> 10|1|10.50
--> 11|2|30.50
--> 12|3|20.00
--> 13|1|-0.25
--> 14|2|-0.25

-- The functions from before OVER.
SEL id, CSUM(1, id DESC), MSUM(id, 2, id), MAVG(id, 2, id), MDIFF(amount, 1, id), RANK(id), RANK(id ASC), QUANTILE(2, id) FROM sale QUALIFY id IN (10, 13) ORDER BY 1;
--> 10|5|10|10|~|5|1|0
--> 13|2|25|12.5|-20.25|2|4|1
SEL customer, id FROM sale WHERE customer > 0 GROUP BY 1 QUALIFY RANK(amount) = 1 ORDER BY 1;
--> 1|11
--> 2|12

SEL id FROM sale WHERE ROW_NUMBER() OVER (ORDER BY id) = 1;
--> error 5479
SEL ROW_NUMBER() FROM sale;
--> error needs OVER
