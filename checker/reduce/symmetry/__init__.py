"""Finding the parts of a network that are interchangeable."""
