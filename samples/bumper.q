// The car never pushes against a wall for long.
BUMPER == 1 --> BUMPER == 0 within 600ms
