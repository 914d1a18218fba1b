"""The networks of the two papers: Navaroli's on a CPU kernel or torch, and Hoffman's on torch."""
