"""Reading input files, and saving and loading results."""
