"""An interval analysis of guards and updates."""
