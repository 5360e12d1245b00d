"""The retraining's panels in the app."""
