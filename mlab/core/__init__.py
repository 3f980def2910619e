"""The lab contract and the engine that runs any lab. No Qt, no threads."""
