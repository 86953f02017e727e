{apiVersion: podfate/v1, kind: Snapshot, formatVersion: 1, serverVersion: v1.34.0, objects: 0}
# end of snapshot
