-- Reads every CSV file in incoming/ once, and delivers each order to three destinations once.
-- Add a file and run again: only its rows go out.

CREATE SOURCE orders (id BIGINT, shop STRING, amount DECIMAL(10,2), placed TIMESTAMP)
WITH (connector = 'file', path = 'incoming', format = 'csv', on_error = 'dead_letter');

CREATE VIEW paid AS
SELECT id, shop, amount, placed, to_date(placed) AS day FROM orders WHERE amount > 0;

CREATE SINK shop_db FROM paid
WITH (connector = 'jdbc', url = 'jdbc:sqlite:out/shop.db', table = 'orders');

CREATE SINK archive FROM paid
WITH (connector = 'delta', path = 'out/archive', partition_by = 'day');

CREATE SINK large_orders AS SELECT id, shop, amount FROM paid WHERE amount >= 100
WITH (connector = 'file', path = 'out/large_orders', format = 'json');
