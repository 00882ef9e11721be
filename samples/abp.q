// No datum is lost, and none arrives twice.
A[] not (User.lost or User.repeated)

// What arrives is what was sent.
A[] User.served imply taken == given

// That is no empty promise: data do arrive.
E<> User.served and taken == green
