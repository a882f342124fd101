"""Projects, credentials, settings, quotas and the audit log."""
