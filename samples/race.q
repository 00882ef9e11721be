// The trains are never on the bridge together.
A[] not (EAST.on and WEST.on)

// Each of them gets across.
E<> EAST.on
E<> WEST.on
