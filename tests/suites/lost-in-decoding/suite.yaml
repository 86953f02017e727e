about: What a server refuses although the object, once decoded and written again, would no longer show it.
versions: ["1.24", "1.25", "1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
