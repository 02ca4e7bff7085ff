"""The background worker, and the chores that it does."""
