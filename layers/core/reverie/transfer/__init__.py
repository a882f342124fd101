"""Taking memories out and bringing them in, and one person's right to see or erase all of theirs."""
