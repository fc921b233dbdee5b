"""What a suite expects of its results, and whether they bear it out."""
