"""The `llm` masker: a prompted language model on an OpenAI-compatible server."""
