about: Kinds that mostly controllers write, such as events, signing requests and resource slices, and the metrics of v2beta1 autoscalers.
versions: ['1.24', '1.25', '1.29', '1.30', '1.31', '1.32', '1.33', '1.34']
