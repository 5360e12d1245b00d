"""The parts of the `llm` masker: its prompts, its connection, and how its replies are read."""
