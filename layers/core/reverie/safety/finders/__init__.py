"""One module for each kind of value that redaction looks for. Every pattern reads a bounded stretch."""
