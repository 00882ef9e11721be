// The lift stays in its shaft, however many floors there are.
A[] 0 <= floor and floor <= N

// It can get to the top.
E<> Control.choosing and floor == N
