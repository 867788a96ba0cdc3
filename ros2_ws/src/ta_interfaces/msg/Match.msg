# The tracked objects that a phrase fits, the best first. None means that it is not on the table.

string phrase
int32[] object_ids
