"""PaLM-E's sensor encoders. Importing any of these modules loads torch."""
