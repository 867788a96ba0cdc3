# Plain shapes, a household object, and a mesh that was modelled in millimetres.
objects:
  - {name: a, shape: cube, color: red, position: [0.45, -0.2, 0.02], yaw: 0.3}
  - {name: b, shape: bowl, color: blue, position: [0.45, 0.15, 0.0]}
  - {name: c, shape: mesh, mesh: household/mug, position: [0.62, -0.05, 0.0]}
  - {name: d, shape: mesh, mesh: wedge.obj, scale: 0.001, color: white, position: [0.64, 0.2, 0.0]}
