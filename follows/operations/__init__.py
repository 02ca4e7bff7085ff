"""What an operator needs: backups, the check, health and the metrics page."""
