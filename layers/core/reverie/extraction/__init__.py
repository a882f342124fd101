"""Turning what was said into facts, with a model or without one."""
