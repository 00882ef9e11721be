"""From syntax to a network: names, types, constants and template instances."""
