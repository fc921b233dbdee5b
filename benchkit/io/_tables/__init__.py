"""What the columns of people's tables mean, whether they come from files or from frames."""
