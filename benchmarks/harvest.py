"""An extraction of a real Postgres, beside its own `pg_dump`."""

import json
import statistics
import subprocess
import sys
import time
from pathlib import Path

from tests.connectors.conftest import Database
from tests.servers.postgres import Postgres, binaries

RUNS = 5
SIZES = (500, 5_000)
COLUMNS = ", ".join(f"column_{number} text" for number in range(18))


def fill(database, first, end):
    """Each table has 20 columns, two keys and a comment. Every tenth relation is a view."""
    for start in range(first, end, 100):
        statements = [f"CREATE SCHEMA s{start}", f"SET search_path = s{start}"]
        for number in range(min(100, end - start)):
            if number % 10 == 9:
                statements.append(f"CREATE VIEW t{number} AS SELECT * FROM t{number - 1}")
                continue
            keys = "id int PRIMARY KEY, parent int REFERENCES t0"
            statements.append(f"CREATE TABLE t{number} ({keys}, {COLUMNS})")
            statements.append(f"COMMENT ON TABLE t{number} IS 'Table {number}'")
        database.run(";".join(statements))
    database.run("ANALYZE")


def measure(database, command):
    """The median seconds, the statements that the server counted in one run, and the output."""
    seconds = []
    for _ in range(RUNS):
        database.run("SELECT pg_stat_statements_reset()")
        started = time.perf_counter()
        output = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
        seconds.append(time.perf_counter() - started)
    ((calls,),) = database.run("SELECT sum(calls) FROM pg_stat_statements WHERE query !~ '_reset'")
    return statistics.median(seconds), calls, output


def run():
    print("| Tables | `harvest extract` | Statements | `pg_dump --schema-only` | Statements |")
    print("| ---: | ---: | ---: | ---: | ---: |")
    with Postgres() as server:
        database = Database(server.create_database("bench"))
        database.run("ALTER SYSTEM SET shared_preload_libraries = pg_stat_statements")
        database.run("ALTER SYSTEM SET max_locks_per_transaction = 256")  # for pg_dump
        server.stop()
        server.start()
        database.run("CREATE EXTENSION pg_stat_statements")
        ours = [Path(sys.executable).with_name("provisa-dagster"), "harvest", "extract"]
        for before, size in zip([0, *SIZES], SIZES, strict=False):
            fill(database, before, size)
            seconds, calls, output = measure(database, [*ours, database.url, "--json"])
            assert len(json.loads(output)["tables"]) == size
            dump = measure(database, [binaries() / "pg_dump", "--schema-only", database.url])
            print(f"| {size:,} | {seconds:.2f} s | {calls:,} | {dump[0]:.2f} s | {dump[1]:,} |")
