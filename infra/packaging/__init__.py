"""Building the functions' code and layers, on any machine and without Docker."""
