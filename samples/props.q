// No brick ever lands in the wrong bin.
A[] not missorted

// That is no empty promise: the next brick can come while one is still on the belt.
E<> Feed.seen and Drop.riding

// The stop button stops the belt in time.
STOP == 1 --> !BELT.on within 50ms
