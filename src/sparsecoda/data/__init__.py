"""A study in memory: alignment by id, filters, transforms and trees."""
