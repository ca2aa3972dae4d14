CREATE TABLE region (r_key INTEGER NOT NULL, r_name CHAR(25)) UNIQUE PRIMARY INDEX (r_key);
CREATE TABLE nation (n_key INTEGER NOT NULL, n_name CHAR(25), n_region INTEGER) UNIQUE PRIMARY INDEX (n_key);
CREATE TABLE supplier (s_key INTEGER NOT NULL, s_name CHAR(25), s_nation INTEGER, s_balance DECIMAL(15,2),
    s_note VARCHAR(100)) UNIQUE PRIMARY INDEX (s_key);
CREATE TABLE customer (c_key INTEGER NOT NULL, c_name VARCHAR(25), c_nation INTEGER, c_phone CHAR(15),
    c_balance DECIMAL(15,2), c_segment CHAR(10)) UNIQUE PRIMARY INDEX (c_key);
CREATE TABLE part (p_key INTEGER NOT NULL, p_name VARCHAR(55), p_brand CHAR(10), p_type VARCHAR(25),
    p_size INTEGER, p_box CHAR(10)) UNIQUE PRIMARY INDEX (p_key);
CREATE MULTISET TABLE stock (k_part INTEGER NOT NULL, k_supplier INTEGER NOT NULL, k_quantity INTEGER,
    k_cost DECIMAL(15,2)) PRIMARY INDEX (k_part);
CREATE TABLE orders (o_key INTEGER NOT NULL, o_customer INTEGER, o_status CHAR(1), o_total DECIMAL(15,2),
    o_date DATE, o_priority CHAR(15), o_note VARCHAR(79)) UNIQUE PRIMARY INDEX (o_key);
CREATE MULTISET TABLE line (l_order INTEGER NOT NULL, l_part INTEGER, l_supplier INTEGER,
    l_quantity DECIMAL(15,2), l_price DECIMAL(15,2), l_discount DECIMAL(15,2), l_tax DECIMAL(15,2),
    l_return CHAR(1), l_status CHAR(1), l_shipped DATE, l_promised DATE, l_received DATE,
    l_handling CHAR(25), l_mode CHAR(10)) PRIMARY INDEX (l_order);
