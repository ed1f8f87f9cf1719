"""Reading a simulator's log, replaying it and diagnosing it."""
