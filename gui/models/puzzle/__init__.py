"""The board, the graph and the tally of a puzzle."""
