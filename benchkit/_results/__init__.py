"""The stored records of a run, and their statistics."""
