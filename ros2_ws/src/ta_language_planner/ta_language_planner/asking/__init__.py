"""Questions that the embodied language model cannot answer, and the choice of who does."""
