"""The host that runs as Lambda functions."""
