# One frame of the qualitative explainable graph. Every array has a row for each object, and row 0 is the ego vehicle.

std_msgs/Header header   # the tracks' stamp
string[] ids             # the tracker's own
uint8[] classes          # 0 car, truck, bus, trailer, bicycle, motorcycle, pedestrian, barrier, traffic_cone, 9 other
float64[] boxes          # 7 a row: x, y, z of the centre (m, in odometry's frame), length, width, height (m), yaw (rad)
float64[] velocities     # 2 a row: x and y, m/s in the same frame
float64[] accelerations  # m/s^2, the rate of change of speed
float64[] yaw_rates      # rad/s, positive to the left
float64[] ages           # s for which the motion has been observed; at 0 it is unknown
string[] calculi
uint8[] relations        # [calculus][a][b] describes b in a's own frame
float64 noise            # m: the tracker's usual error in position, on each axis; 0 until it has been measured
