"""Views of the attention model."""
