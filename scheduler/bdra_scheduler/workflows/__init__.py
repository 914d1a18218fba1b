"""What a user can ask for, each from start to end: values in, values out."""
