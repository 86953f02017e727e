about: SecurityContextDeny, and what older servers make of two default classes. The cases are model-written.
versions: ['1.24', '1.25']
enable-admission-plugins: [SecurityContextDeny]
