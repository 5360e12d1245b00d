"""The `hf` masker: a Hugging Face token classification model."""
