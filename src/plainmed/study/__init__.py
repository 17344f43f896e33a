"""A rating study in which experts and lay readers work together."""
