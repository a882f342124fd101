"""Benchmarks. Each module with a `main` is a subcommand of `python -m bench`."""
