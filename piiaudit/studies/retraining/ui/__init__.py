"""These panels set up a retraining in the app and show its results."""
