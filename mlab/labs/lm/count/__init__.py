"""The parameter calculator, and what was reported of famous models."""
