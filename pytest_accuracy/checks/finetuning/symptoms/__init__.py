"""One detector for each kind of symptom."""
