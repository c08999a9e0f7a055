"""The layer-wise comparison, which `compare` is and several other checks end in."""
