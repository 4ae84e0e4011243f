# Why an actor does what it does, at one instant.

uint8 ACTION_STOP=0
uint8 ACTION_ACCELERATE=1
uint8 ACTION_DECELERATE=2
uint8 ACTION_CRUISE=3

uint8 STEERING_STRAIGHT=0
uint8 STEERING_LEFT=1
uint8 STEERING_RIGHT=2

std_msgs/Header header    # the tracks' stamp
string actor              # ego, or a track's id
uint8 action
uint8 steering
string text               # one plain sentence
Reason[] causes           # best first; empty when no road user explains the action
Reason[] against          # what speaks for another action
Reason[] steering_causes
Reason[] anomalies        # unusual pairs
Reason[] unheeded         # what is in the path, and the actor is not reacting to
