# A pinhole camera on the vehicle, for an undistorted image.

uint32 width      # px
uint32 height     # px
float64 fx        # px
float64 fy        # px
float64 cx        # px
float64 cy        # px
float64[16] pose  # the optical frame in base_link: a 4x4 matrix by rows, in metres
bool calibrated   # false where any of it is a guess
