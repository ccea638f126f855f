"""The store: one set of SQLAlchemy Core queries for SQLite and PostgreSQL, a module per kind of record."""
