"""The route table and wire models that both hosts serve."""
