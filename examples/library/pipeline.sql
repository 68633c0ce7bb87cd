-- Debezium's change events for a table of loans. With a primary key, queries see the table itself.
CREATE SOURCE loans (id INT, branch STRING, title STRING, days INT)
WITH (connector = 'file', path = 'changes', type = 'debezium', primary_key = 'id');

CREATE MATERIALIZED VIEW on_loan (CONSTRAINT not_overdue EXPECT (longest <= 28))
AS SELECT branch, count(*) AS books, max(days) AS longest FROM loans GROUP BY branch;

CREATE SINK branches FROM on_loan WITH (connector = 'jdbc', url = 'jdbc:sqlite:out/library.db', type = 'upsert');

CREATE SINK shown FROM on_loan WITH (connector = 'console', type = 'upsert');
