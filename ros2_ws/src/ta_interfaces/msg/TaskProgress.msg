# The state of the current task, or of the last one.

string task  # As the user said it.
string goal  # As understood, in the statement language.
Subgoal[] subgoals
string proposal  # The motion that waits for a yes through the service `confirm`, if one does.
