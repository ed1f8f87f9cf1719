"""What is wrong with a log that the stated physics does not reproduce."""
