// The robot turns back before it has crossed the line.
EYE <= 38 --> RIGHT.on and !LEFT.on within 60ms

// And it comes back from the floor.
EYE >= 50 --> LEFT.on and !RIGHT.on within 80ms
