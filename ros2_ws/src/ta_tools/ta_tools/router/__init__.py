"""Data and training for the router, which chooses the model that answers a question."""
