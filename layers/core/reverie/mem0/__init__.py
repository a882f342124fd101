"""Mem0's view of memory: its ids, its filters, and edits in place."""
