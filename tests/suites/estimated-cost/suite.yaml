about: The estimated cost of definitions' CEL rules and of device selectors. A rule that lies in lists of ten million, a million and 100,000 items shows its exact cost in the refusal.
versions: ['1.25', '1.29', '1.30', '1.31', '1.32', '1.33', '1.34']
