"""Tables and plots, derived from the stored records."""
