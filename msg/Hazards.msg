# What deserves attention now. It is sent even when empty, which means a clear road only as far as the inputs are OK.

uint8 STATE_OK=0
uint8 STATE_STALE=1   # it has stopped
uint8 STATE_ABSENT=2  # it has never come

std_msgs/Header header   # the newest input's stamp; base_link
Hazard[] hazards         # highest priority first
uint8 camera_state
uint8 tracks_state
string camera_condition  # ok, or why the camera cannot see: dark, blinded or frozen
string explanation       # the ego's action and its cause, lights and signs included
string cause_track       # the id of that cause; empty if it is no tracked road user
bool paused              # a replay's clock stands still, and this is its last view
