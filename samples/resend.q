// The order is carried out in time, even if two messages are lost,
remote.SENSOR_1 == 1 --> robot.OUT_A.on within 650ms

// and the remote gets to know that.
remote.SENSOR_1 == 1 --> remote.OUT_C.on within 900ms

// Its lamp never lies.
A[] remote.OUT_C.on imply robot.OUT_A.on
