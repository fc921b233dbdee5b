"""What any program needs: errors, names, hashes and files."""
