"""Stores a batch in SQLite. It stores the batch's id in the same transaction, so a repeat adds nothing."""

import json
import os
import sqlite3
import sys

BAD_ROWS = 65

os.makedirs("out", exist_ok=True)
database = sqlite3.connect("out/ledger.db")
database.executescript("""
    CREATE TABLE IF NOT EXISTS batches (id TEXT PRIMARY KEY);
    CREATE TABLE IF NOT EXISTS orders (id INTEGER, shop TEXT, amount TEXT CHECK (CAST(amount AS REAL) > 0));
""")

try:
    with database:
        if database.execute("INSERT OR IGNORE INTO batches VALUES (?)", [os.environ["OUTFALL_BATCH_ID"]]).rowcount:
            # Decimals stay text, so that no digit is lost.
            rows = (json.loads(line, parse_float=str) for line in sys.stdin.buffer)
            database.executemany("INSERT INTO orders VALUES (:id, :shop, :amount)", rows)
except sqlite3.IntegrityError as error:
    print(error, file=sys.stderr)
    sys.exit(BAD_ROWS)
