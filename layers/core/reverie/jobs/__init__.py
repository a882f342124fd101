"""Work that outlives a request: queued tasks and stepwise workflows."""
