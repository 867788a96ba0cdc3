"""What learners share: runs, checkpoints and number types."""
