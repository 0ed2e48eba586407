"""Whether any rule meets some axioms: the search for its table, and the proof that there is none."""
