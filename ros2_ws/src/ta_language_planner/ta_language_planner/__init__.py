"""The language model that reads tasks, the move search and the task executive."""
