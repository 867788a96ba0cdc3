"""PaLM-E: a language model that sees the scene, writes the next step and answers questions."""
