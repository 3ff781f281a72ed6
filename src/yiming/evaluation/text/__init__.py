"""Text as evaluation reads it: segments, words, terms, and the language that it is in."""
