"""Printed exercises: a single example with its solution, or a class set with its marking key."""
