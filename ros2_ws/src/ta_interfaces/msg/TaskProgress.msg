# The state of the current task, or of the last one.

string task  # As the user said it.
string goal  # As understood, in the statement language.
Subgoal[] subgoals
bool waiting  # Whether the active one waits for a yes through the service `confirm`.
