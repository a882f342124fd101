"""Chat with memory: OpenAI's chat format passed through, and sessions that keep their own transcript."""
