"""Rows by key: a narrow protocol, with SQLite and DynamoDB behind it."""
