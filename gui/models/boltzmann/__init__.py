"""Views of the Boltzmann machine."""
