about: Custom resources against their definition, with pruning, defaults, OpenAPI validation and list types.
versions: ["1.24", "1.30", "1.32", "1.34"]
