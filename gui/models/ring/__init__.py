"""The views of the ring attractor."""
