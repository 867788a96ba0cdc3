# Try "put each object in the bowl of its colour".
version: 1
drawn_for: {x: [0.3, 0.7], y: [-0.3, 0.3]}
objects:
  - {name: red_bowl, shape: bowl, color: red, position: [0.41, -0.19, 0.0]}
  - {name: blue_bowl, shape: bowl, color: blue, position: [0.41, 0.19, 0.0]}
  - {name: red_cube, shape: cube, color: red, position: [0.62, 0.18, 0.02], yaw: 0.4}
  - {name: blue_cube, shape: cube, color: blue, position: [0.62, -0.18, 0.02]}
  - {name: red_sphere, shape: sphere, color: red, position: [0.45, 0.0, 0.02]}
  - {name: blue_cylinder, shape: cylinder, color: blue, position: [0.60, 0.0, 0.02]}
