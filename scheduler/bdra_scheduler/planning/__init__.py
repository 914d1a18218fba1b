"""From a sweep file, or a question about a table, to a plan and its tasks."""
