"""Whether a rule meets an axiom: by theorems, sampling, enumeration, SAT, or counts of ballots."""
