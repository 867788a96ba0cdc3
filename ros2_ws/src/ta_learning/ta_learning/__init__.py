"""What learners share: runs, weight files, number types, and the DQN with its networks."""
