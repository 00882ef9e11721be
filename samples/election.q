// There are never two leaders.
A[] not (left.OUT_A.on and right.OUT_A.on)

// There is one soon.
time == 0 --> left.OUT_A.on or right.OUT_A.on within 2s

// Either of them can win.
E<> left.OUT_A.on
E<> right.OUT_A.on
