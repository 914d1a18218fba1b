"""A trained classifier: save it, load it, predict with it, and write it as SQL."""
