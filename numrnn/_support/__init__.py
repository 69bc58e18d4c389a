"""Plumbing with no mathematics in it: arguments, files, limits and tables."""
