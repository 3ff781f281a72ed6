"""What editors decide, and which feature each decision is about."""
