"""What the model is trained and scored on: the paper's two domains, and the arm's own tasks."""
