"""Lessons, challenges, grading and comparisons. None of it needs a window."""
