"""The Boltzmann machine: Hebbian learning with the data clamped, unlearning when free."""
