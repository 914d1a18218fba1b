"""Look for what would make an error seem lower than it will be on new rows."""
