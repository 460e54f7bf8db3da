"""What the suites share: data, peers, measurement and tables."""
