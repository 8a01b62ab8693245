"""Synthetic beaches whose class areas are known."""
