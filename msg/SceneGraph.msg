# Each entity's relation to the ego vehicle, in one camera frame. Every array has a row for each entity.

uint8 NONE=255  # the mechanism, side and severity of an irrelevant entity

std_msgs/Header header  # the image's stamp; base_link
uint16[] ids            # its value in Panoptic's ids
uint8[] classes         # its Cityscapes train id
float64[] relevances    # 0 to 1
uint8[] mechanisms      # Hazard's MECHANISM_ constants, or NONE
uint8[] sides           # Hazard's SIDE_ constants, or NONE
uint8[] severities      # Hazard's SEVERITY_ constants, or NONE
float64[] priorities    # 0 to 1
float64[] distances     # m over the ground, from the camera to its nearest part; NaN if unknown
float64[] positions     # 3 a row: x, y and z of that part, m in base_link; NaN if unknown
float64[] boxes         # 4 a row: left, top, right and bottom, as fractions of the image
string[] lights         # red, amber or green for a traffic light that shows one; otherwise empty
Camera camera
string depth_source     # ground_plane, stereo, depth_image or points
string condition        # ok, dark, blinded or frozen
bool cut                # the picture has nothing to do with the one before
