"""One module per comparison, each with `run(only)`, which returns its Markdown."""
