"""Data, training and scoring for the embodied language model."""
