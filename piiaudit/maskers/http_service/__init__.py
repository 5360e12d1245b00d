"""The `http` masker: any service that takes JSON over HTTP."""
