"""Maths that labs share."""
