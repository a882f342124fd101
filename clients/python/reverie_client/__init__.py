"""The Python client for Reverie."""
