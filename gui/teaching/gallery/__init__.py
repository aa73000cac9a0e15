"""The galleries of lessons and of new models, and the welcome tab shown at first launch."""
