-- SPDX-License-Identifier: GPL-2.0
-- Work for sqlite3 in the demo: a table larger than the model's second-level cache,
-- filled, indexed and then read in a scattered order.
CREATE TABLE orders(id INTEGER PRIMARY KEY, customer INTEGER, note TEXT);
INSERT INTO orders
	SELECT value, value * 7919 % 12007, printf('%.*c', 40 + value % 200, 'x')
	FROM generate_series(1, 12000);
CREATE INDEX by_customer ON orders(customer);
SELECT count(*), sum(length(b.note)) FROM orders a JOIN orders b ON b.customer = a.id;
