"""Our own state: bindings, leases and reports, in SQLite or Postgres."""
