"""The ring attractor: rate neurons on a circle that hold a bump of activity."""
