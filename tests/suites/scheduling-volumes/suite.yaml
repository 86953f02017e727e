about: Where a pod may land, given local, zonal, static and dynamic volumes, storage capacity and attach limits.
mode: schedule
versions: ['1.25', '1.29', '1.30', '1.31', '1.32', '1.33', '1.34']
