about: Corner cases of decoding built-in kinds, such as nulls, zero values, quantities, times and base64.
versions: ["1.24", "1.30", "1.34"]
