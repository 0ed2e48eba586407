"""The compiled loops of the optimiser. Small problems never load them."""
