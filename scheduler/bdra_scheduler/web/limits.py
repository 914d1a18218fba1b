"""What one service takes on. docs/web.md states each."""

UPLOAD_BYTES = 1_000_000_000
BODY_BYTES = 32_000_000
"""Of a request that is no upload."""
ROWS = 100_000
"""In one request for predictions as JSON."""
FORM_FIELDS = 30_000

READERS = 2
"""The files that are read at once while a request waits."""
WAITING_READS = 50
READING_SECONDS = 600
WAITING_COMPARISONS = 100
COMPARISONS_ON_A_CLUSTER = 4
"""At once. Alone, one has all the cores."""
REPEATS = 10_000
BUDGET_SECONDS = 86_400

UNUSED_UPLOAD_SECONDS = 86_400
LOADED_MODELS = 16
