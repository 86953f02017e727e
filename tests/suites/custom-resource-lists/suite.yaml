about: Equality and `+` of sets and keyed lists, in the rules of a definition.
versions: ["1.34"]
