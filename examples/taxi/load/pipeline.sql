-- Sends each line of each file in rides/ to the topic, which it creates.
SET pipeline.name = taxi_load;

CREATE SOURCE lines WITH (connector = 'file', path = 'rides', format = 'text');

CREATE SINK topic FROM lines WITH (connector = 'kafka', brokers = '${BROKERS}', topic = 'taxi_rides', format = 'text');
