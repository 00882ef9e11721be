// No brick ever lands in the wrong bin.
A[] not conveyor.missorted

// That is no empty promise: bricks come, and the flap tips.
E<> conveyor.seen and flap.out

// The stop button stops the belt in time.
STOP == 1 --> !BELT.on within 50ms
