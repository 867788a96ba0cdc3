# Try "put the red cube on the blue cube": both are buried, and must be cleared first.
version: 1
drawn_for: {x: [0.3, 0.7], y: [-0.3, 0.3]}
objects:
  - {name: red, shape: cube, color: red, position: [0.45, -0.16, 0.02]}
  - {name: green, shape: cube, color: green, position: [0.45, -0.16, 0.06]}
  - {name: blue, shape: cube, color: blue, position: [0.52, 0.17, 0.02], yaw: 0.3}
  - {name: yellow, shape: cylinder, color: yellow, position: [0.52, 0.17, 0.06]}
  - {name: purple, shape: sphere, color: purple, position: [0.63, 0.0, 0.02]}
