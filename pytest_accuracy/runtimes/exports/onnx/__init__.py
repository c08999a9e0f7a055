"""ONNX files and ONNX Runtime sessions. Only here are those two packages imported."""
