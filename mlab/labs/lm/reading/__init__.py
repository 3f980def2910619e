"""A trained model on the user's sentence."""
