"""Who enters a race's next rung. The stored results and estimated times decide, never the clock.

It follows successive halving, and Mohr and van Rijn's learning-curve cross-validation.
"""
