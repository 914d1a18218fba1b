"""Look for what would make an error seem lower than it will be on new rows.

Each check first counts, which is quick. Only a suspicion is then tested with models.
"""
