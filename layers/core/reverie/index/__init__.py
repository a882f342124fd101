"""Ranking, and the indexes that nominate memories for it."""
