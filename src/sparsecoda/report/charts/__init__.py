"""Each figure's data, with its title and caption. A figure with nothing to show is None."""
