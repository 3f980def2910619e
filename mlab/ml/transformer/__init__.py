"""Attention, the transformer built from it, and how it is trained and sampled."""
