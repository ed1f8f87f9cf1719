"""Classical mechanics."""
