"""Training in the window: from nothing, on toy tasks, or from a bundled model."""
