"""A solution and a near miss for each challenge. See test_course.py."""

TRIES = {}
