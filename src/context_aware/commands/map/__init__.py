"""The replies of `map`: a folder from the top down, or the code around a focus."""
