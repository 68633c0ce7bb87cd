-- Build the plug-in first, and name its jar: see README.md.

CREATE SOURCE numbers (id BIGINT, name STRING) WITH (connector = 'datagen', rows = 100);

CREATE SINK parcels FROM numbers WITH (connector = 'bundles', path = 'out/bundles');
