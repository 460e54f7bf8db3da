"""One module per comparison, each with a `TITLE`, and `run(only)`, which returns `Findings`."""
