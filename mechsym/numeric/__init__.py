"""Methods, machine code, events and sweeps."""
