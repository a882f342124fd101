"""One scope key's rows: what is stored, how it is read, and how it changes atomically."""
