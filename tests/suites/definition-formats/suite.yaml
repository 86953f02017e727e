about: The warnings about formats that a CustomResourceDefinition names and the server ignores.
versions: ['1.33', '1.34']
