"""The tests that a change is likeliest to fail, and the commands that run them."""
