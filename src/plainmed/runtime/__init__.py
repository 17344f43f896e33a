"""Inference on ONNX Runtime. Nothing here imports PyTorch."""
