"""The store: jobs, their tasks, and every result. It knows nothing of learning."""
