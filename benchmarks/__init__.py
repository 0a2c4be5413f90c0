"""Accuracy, speed and memory, beside peers in the same run: `python -m benchmarks [--data FOLDER] [NAME ...]`."""
