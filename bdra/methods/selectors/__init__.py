"""Ways to rank the user's own columns by what they tell of the class."""
