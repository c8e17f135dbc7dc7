"""The arithmetic of the indices, once for known winners and for traced ones. `indices` is its public face."""
