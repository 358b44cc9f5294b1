"""The job queue on PostgreSQL. Importing its modules needs the extra `postgres`."""
