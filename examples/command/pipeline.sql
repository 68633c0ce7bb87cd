-- Gives each batch to a Python program.

CREATE SOURCE orders (id BIGINT, shop STRING, amount DECIMAL(10,2))
WITH (connector = 'file', path = '../quickstart/incoming', format = 'csv', on_error = 'dead_letter');

CREATE SINK ledger FROM orders
WITH (connector = 'command', command = 'python3 sink.py', on_error = 'dead_letter');
