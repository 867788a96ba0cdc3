# One step of a task.

uint8 PENDING=0
uint8 ACTIVE=1
uint8 DONE=2
uint8 FAILED=3

Instruction instruction
int32 object_id  # What moves.
uint8 state
