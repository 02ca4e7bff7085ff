"""Keeps a host's users in step with ours."""
