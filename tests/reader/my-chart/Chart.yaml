apiVersion: v2
name: my-chart
version: 1.0.0
