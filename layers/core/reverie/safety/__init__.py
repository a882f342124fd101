"""Redaction and the injection screen."""
