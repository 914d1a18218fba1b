"""How sure an error, a difference or a ranking is. Arrays in, values out."""
