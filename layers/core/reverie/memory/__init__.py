"""The use cases: remember, recall, list and forget."""
