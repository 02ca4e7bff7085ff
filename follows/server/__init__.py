"""What `follows serve` runs."""
