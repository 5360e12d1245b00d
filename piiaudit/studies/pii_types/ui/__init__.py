"""The PII-types study's panels in the app."""
