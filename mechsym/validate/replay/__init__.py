"""Whether a log follows a hypothesis: some physics, stepped by some scheme."""
