"""Smiths: one assistant per end user, with a working-memory document, thread history and recall."""
