"""Models kept in SQLite or Postgres, many orgs to a database."""
