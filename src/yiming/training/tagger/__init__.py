"""Training the tagger that reads the names of institutions, facilities and businesses."""
