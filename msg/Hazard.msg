# One thing that deserves attention.

uint8 SEVERITY_RELEVANT_BUT_NOT_CRITICAL=0
uint8 SEVERITY_INFO=1
uint8 SEVERITY_CAUTION=2
uint8 SEVERITY_IMMINENT=3

uint8 MECHANISM_CONTROL=0
uint8 MECHANISM_EDGE_PROXIMITY=1
uint8 MECHANISM_FIXED_OBJECT_NEAR_EDGE=2
uint8 MECHANISM_REAR_END=3
uint8 MECHANISM_SIDESWIPE=4
uint8 MECHANISM_HEAD_ON=5
uint8 MECHANISM_INTERSECTION=6
uint8 MECHANISM_CROSS_TRAFFIC_CONFLICT=7

uint8 SIDE_FRONT=0
uint8 SIDE_LEFT=1
uint8 SIDE_RIGHT=2
uint8 SIDE_REAR=3

int64 id                      # stays the same for as long as the hazard lasts
string track                  # the tracker's id; empty if only the camera sees it
uint16 entity                 # its id in the newest scene graph; 0 if the camera does not see it
uint16[] parts                # further entities of the same track, such as a rider's bicycle
string label                  # the track's class, or else the entity's
uint8 mechanism
uint8 side
uint8 severity
float64 priority              # 0 to 1
float64 distance              # m from the ego's body to its nearest part; NaN if unknown
float64 closing_speed         # m/s, positive when the gap shrinks; NaN if unknown
float64 ttc                   # time to collision, s; NaN if there is none or it is unknown
geometry_msgs/Point position  # m in base_link; NaN if unknown
string light                  # red, amber or green for a traffic light that shows one; otherwise empty
string evidence               # what crashes of this kind have cost
