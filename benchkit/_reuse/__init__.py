"""May stored work be used? Keys, the cache, and the rows of earlier runs."""
