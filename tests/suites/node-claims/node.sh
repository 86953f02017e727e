mkdir -p /data/sets
