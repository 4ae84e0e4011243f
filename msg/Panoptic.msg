# One camera frame, reduced, and its entities: things as instances, and stuff as connected regions.

std_msgs/Header header  # the image's stamp
sensor_msgs/Image rgb   # rgb8
sensor_msgs/Image ids   # mono16, of the same size: each pixel's entity, or 0 for none
uint8[] classes         # entity n has item n - 1: its Cityscapes train id
Camera camera           # of this size
string condition        # ok, dark, blinded or frozen
