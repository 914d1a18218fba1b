"""From values to text, CSV, LaTeX and HTML. Nothing here fits or estimates."""
