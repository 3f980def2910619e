"""Adversarial attacks, on a batch of inputs of any shape."""
