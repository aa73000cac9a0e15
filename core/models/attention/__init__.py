"""The continuous modern Hopfield network, whose update is the attention of a transformer."""
