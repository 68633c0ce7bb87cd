-- Taxi rides from a Kafka topic, each a line of values with ", " between them.
CREATE SOURCE rides (
  vendor STRING,
  picked_up TIMESTAMP,
  passengers INT,
  miles DOUBLE,
  fare DECIMAL(7,2),
  WATERMARK FOR picked_up AS picked_up - INTERVAL 10 MINUTES
) WITH (connector = 'kafka', brokers = '${BROKERS}', topic = 'taxi_rides',
        format = 'csv', delimiter = ', ', on_error = 'dead_letter');

CREATE SINK raw_rides FROM rides WITH (connector = 'console');

CREATE SINK rides_by_vendor AS
SELECT vendor, count(*) AS rides FROM rides GROUP BY vendor ORDER BY vendor
WITH (connector = 'console', output_mode = 'complete');

-- One record for each window that has changed. The key is the window, so the topic's last record for it is current.
CREATE SINK rides_by_window AS
SELECT window.start AS window_start, window.end AS window_end, count(*) AS rides, sum(fare) AS fares
FROM rides
GROUP BY window(picked_up, '10 minutes', '5 minutes')
WITH (connector = 'kafka', brokers = '${BROKERS}', topic = 'taxi_windows', type = 'upsert', trigger = '5 seconds');
