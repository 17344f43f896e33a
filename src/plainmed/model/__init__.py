"""GENSIM in PyTorch, one module for each part of the paper."""
