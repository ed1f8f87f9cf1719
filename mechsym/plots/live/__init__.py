"""The live view: a window on the compiled stepper."""
