"""One of each part that a user can bring. docs/own-parts.md explains them."""
