"""Which modules, libraries and files a plugin's work used, and whether they are still the same."""
