"""Writers. Each is exact, or refuses what its format cannot hold."""
