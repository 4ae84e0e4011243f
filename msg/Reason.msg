# One road user's part in an explanation.

string id       # the tracker's own
string label    # its class
float64 score   # 0 to 1
string text
string[] chain  # the relations behind it, oldest first
string other    # in an anomaly, the id of the pair's other road user
