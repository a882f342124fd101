"""Remembering an exchange after the reply has gone, with a receipt that says how it ended."""
