"""What the maskers that call a service share: pacing, retries, addresses and the HTTP configuration."""
