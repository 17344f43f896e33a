"""The pipeline: segment, look up, generate, check, choose, write."""
