"""Entities and relations, derived from the memories that mention them."""
