about: Services' address families and cluster IPs, on a cluster that shows its API server's flags.
versions: ['1.30', '1.34']
