"""Follows inside another app: the mount, and the interface in that app's own ids."""
