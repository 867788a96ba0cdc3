# One red cube and one blue to stack, and two green and two yellow to sort.
version: 1
drawn_for: {x: [0.3, 0.7], y: [-0.3, 0.3]}
objects:
  - {name: red, shape: cube, color: red, position: [0.46, -0.17, 0.02], yaw: 0.3}
  - {name: blue, shape: cube, color: blue, position: [0.52, 0.05, 0.02]}
  - {name: green1, shape: cube, color: green, position: [0.37, 0.20, 0.02], yaw: -0.4}
  - {name: green2, shape: cube, color: green, position: [0.63, -0.22, 0.02], yaw: 0.6}
  - {name: yellow1, shape: cube, color: yellow, position: [0.62, 0.21, 0.02], yaw: 0.2}
  - {name: yellow2, shape: cube, color: yellow, position: [0.35, -0.05, 0.02], yaw: -0.2}
