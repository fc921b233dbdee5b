"""What the commands for people's own graphs and plugins do."""
