"""From forces or energies to a model, with the working."""
