"""The clock, logs, counters and text, which know nothing of follows."""
