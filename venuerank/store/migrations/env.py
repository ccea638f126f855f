"""Alembic's entry point: migrates inside the transaction that `migrate` opened."""

from alembic import context

# A version table of our own lets the store share a database with Airflow's.
context.configure(connection=context.config.attributes["connection"], version_table="venuerank_version")
context.run_migrations()
