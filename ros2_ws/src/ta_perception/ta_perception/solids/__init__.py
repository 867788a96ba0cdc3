"""How an object is represented, what it stands on, and whether two are the same one."""
