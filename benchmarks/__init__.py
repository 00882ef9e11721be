"""Speed and memory, measured beside a yardstick. Run the modules from the repository's root."""
