"""Built-in datasets, found by listing this folder."""
