"""Grammar, symbols, units, special functions and printing."""
