"""One convex problem each, solved along a path and certified by a duality gap."""
