"""Files that other tools wrote: checkpoints, and msProbe's dumps."""
