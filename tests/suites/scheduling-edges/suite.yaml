about: The order of the scheduler's filters, nodes chosen by name, and bound pods in odd states.
mode: schedule
versions: ['1.25', '1.29', '1.30', '1.31', '1.32', '1.33', '1.34']
