"""Building a lesson without a text editor. Each operation returns a new `Lesson`."""
