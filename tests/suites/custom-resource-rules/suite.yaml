about: Custom resources against the CEL rules of their definition, on create and update.
versions: ["1.30", "1.34"]
