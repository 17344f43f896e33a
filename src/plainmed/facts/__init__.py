"""What a text claims, and whether two texts claim the same."""
