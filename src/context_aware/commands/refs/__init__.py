"""The reply of `refs`."""
