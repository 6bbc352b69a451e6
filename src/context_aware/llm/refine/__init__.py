"""`discover --refine`: a model picks the code to change, and may ask to see more first."""
