"""Built-in methods, found by listing this folder."""
