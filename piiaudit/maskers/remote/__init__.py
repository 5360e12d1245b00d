"""What the maskers that call a service share: pacing, retries and addresses."""
