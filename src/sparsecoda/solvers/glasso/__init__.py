"""The graphical lasso: a path of penalties, each split into blocks, each solved on its dual."""
