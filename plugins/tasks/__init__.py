"""Built-in tasks, found by listing this folder."""
