"""The host that runs everything in one process."""
