# What deserves attention now. It is sent even when empty, and an empty list is a clear road only if `warnings` is empty.

uint8 STATE_OK=0
uint8 STATE_STALE=1   # it has stopped
uint8 STATE_ABSENT=2  # it has never come

std_msgs/Header header                # the newest input's stamp; base_link
Hazard[] hazards                      # highest priority first
uint8 camera_state
uint8 tracks_state
string camera_condition               # ok, or why the camera cannot see: dark, blinded or frozen
string[] warnings                     # in words, why the list may lack something
string explanation                    # the ego's action and its cause, lights and signs included
string cause_track                    # that cause's track id; empty if it is no tracked road user
int64 cause_hazard                    # that cause's hazard id, if it is a light or sign; otherwise -1
bool has_camera_stamp
builtin_interfaces/Time camera_stamp  # of the scene graph that the hazards' entities belong to
bool paused                           # a replay's clock stands still, and this is its last view
