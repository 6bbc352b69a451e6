"""`impact`: what a change breaks, what it may have forgotten, and which tests to run."""
