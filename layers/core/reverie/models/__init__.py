"""Language and embedding models: protocols, providers and prices."""
