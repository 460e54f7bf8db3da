"""Log-contrast regression: one kernel for every loss, tree and constraint."""
