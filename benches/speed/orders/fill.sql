CREATE TEMP MACRO draw(i, salt, choices) AS (hash(i * 31 + salt) % choices::UBIGINT)::INTEGER;
CREATE TEMP MACRO pick(i, salt, words) AS words[draw(i, salt, len(words)) + 1];
CREATE TEMP MACRO suppliers() AS getvariable('n') // 150;
CREATE TEMP MACRO customers() AS getvariable('n') // 10;
CREATE TEMP MACRO parts() AS getvariable('n') // 8;
CREATE TEMP MACRO supplier_of(part, choice) AS (part + choice * (suppliers() // 4)) % suppliers();
CREATE TEMP MACRO colour(i, salt) AS pick(i, salt, ['green', 'red', 'teal', 'ivory', 'navy', 'plum', 'rose', 'tan',
    'grey', 'lime', 'gold', 'sand', 'rust', 'mint', 'jade', 'ruby', 'snow', 'coal', 'moss', 'wine']);
INSERT INTO region SELECT i, 'REGION ' || chr(65 + i::INTEGER) FROM range(5) t(i);
INSERT INTO nation SELECT i, 'NATION ' || chr(65 + i::INTEGER), i % 5 FROM range(25) t(i);
INSERT INTO supplier SELECT i, 'Supplier ' || lpad(i::VARCHAR, 9, '0'), draw(i, 1, 25), draw(i, 2, 1100000) / 100 - 1000,
    CASE WHEN i % 97 = 0 THEN 'late again, so buyers complain' ELSE 'ships ' || colour(i, 3) || ' goods' END
    FROM range(suppliers()) t(i);
INSERT INTO customer SELECT i, 'Customer ' || lpad(i::VARCHAR, 9, '0'), draw(i, 4, 25),
    (10 + draw(i, 4, 25)) || '-' || (1000000 + draw(i, 5, 8999999)), draw(i, 6, 1100000) / 100 - 1000,
    pick(i, 7, ['CARS', 'BUILDING', 'FURNITURE', 'MACHINES', 'HOUSEHOLD']) FROM range(customers()) t(i);
INSERT INTO part SELECT i, concat_ws(' ', colour(i, 8), colour(i, 9), colour(i, 10)), 'Brand ' || (11 + draw(i, 11, 25)),
    concat_ws(' ', pick(i, 12, ['PLAIN', 'SMALL', 'MEDIUM', 'LARGE', 'CHEAP', 'PROMO']),
        pick(i, 13, ['COATED', 'CAST', 'PLATED', 'POLISHED', 'BRUSHED']), pick(i, 14, ['TIN', 'NICKEL', 'BRASS', 'STEEL', 'COPPER'])),
    1 + draw(i, 15, 50), pick(i, 16, ['SM', 'MED', 'LG', 'HUGE', 'WRAP']) || ' ' || pick(i, 17, ['CASE', 'BOX', 'BAG', 'JAR', 'PACK', 'CAN'])
    FROM range(parts()) t(i);
INSERT INTO stock SELECT i // 4, supplier_of(i // 4, i % 4), 1 + draw(i, 18, 9999), 1 + draw(i, 19, 99900) / 100
    FROM range(parts() * 4) t(i);
INSERT INTO orders SELECT i, draw(i, 20, customers() // 3) * 3 + i % 2, pick(i, 21, ['F', 'O']), draw(i, 22, 50000000) / 100,
    DATE '1992-01-01' + draw(i, 23, 2400), pick(i, 24, ['1-URGENT', '2-HIGH', '3-MEDIUM', '4-NONE', '5-LOW']),
    concat_ws(' ', 'wants', colour(i, 25), 'or', colour(i, 26), 'wrapping') FROM range(getvariable('n')) t(i);
INSERT INTO line SELECT o, part, supplier_of(part, draw(i, 1, 4)), 1 + draw(i, 2, 50), 900 + draw(i, 3, 10000000) / 100,
    draw(i, 4, 11) / 100, draw(i, 5, 9) / 100, pick(i, 6, ['R', 'A', 'N', 'N']), pick(i, 7, ['F', 'O']),
    shipped, ordered + 30 + draw(i, 8, 60), shipped + 1 + draw(i, 9, 30),
    pick(i, 10, ['BY HAND', 'COLLECT', 'NONE', 'TAKE BACK']), pick(i, 11, ['AIR', 'EXPRESS', 'RAIL', 'SHIP', 'TRUCK', 'MAIL', 'BIKE'])
    FROM (SELECT i, i // 4 AS o, draw(i, 12, parts()) AS part, DATE '1992-01-01' + draw(i // 4, 23, 2400) AS ordered,
        ordered + 1 + draw(i, 13, 120) AS shipped FROM range(getvariable('n') * 4) t(i));
