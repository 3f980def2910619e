"""Language models that are ready to use, their tokens, and their pictures."""
