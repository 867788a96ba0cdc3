# Try "put the white mug next to the soup can", or "put the apple in the basket".
version: 1
drawn_for: {x: [0.3, 0.7], y: [-0.3, 0.3]}
objects:
  - {name: mug, shape: mesh, mesh: household/mug, position: [0.62, 0.2, 0.0], yaw: 1.2}
  - {name: soup_can, shape: mesh, mesh: household/soup_can, position: [0.39, -0.21, 0.0]}
  - {name: basket, shape: mesh, mesh: household/basket, position: [0.41, 0.2, 0.0]}
  - {name: apple, shape: mesh, mesh: household/apple, position: [0.52, 0.02, 0.0]}
  - {name: banana, shape: mesh, mesh: household/banana, position: [0.65, -0.02, 0.0], yaw: 1.4}
  - {name: sponge, shape: mesh, mesh: household/sponge, position: [0.63, -0.22, 0.0], yaw: 0.5}
