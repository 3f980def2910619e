"""Twin encoders, and the likeness of sentences."""
