"""Puzzles and optimisation problems, encoded as Hopfield networks."""
