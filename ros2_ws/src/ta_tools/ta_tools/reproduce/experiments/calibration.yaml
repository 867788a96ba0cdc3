summary: the accuracy of ./ta calibrate, in the simulator
quick_minutes: 0.8
cameras:
  wrist.yaml: {mount: panda_hand, position: [0.06, 0.0, 0.03], rpy: [0.0, 0.0, 90.0], fov: 58.0}
steps:  # A calibration has no smaller size, so a quick run has only fewer seeds.
  panda: &ten
    run: bench calibration --seed {seed} --robot panda
    seeds: [200, 201, 202, 203, 204, 205, 206, 207, 208, 209]
    minutes: 0.07
  ur5e: {<<: *ten, run: "bench calibration --seed {seed} --robot ur5e"}
  so101: {<<: *ten, run: "bench calibration --seed {seed} --robot so101"}
  wrist: {<<: *ten, run: "bench calibration --seed {seed} --robot wrist.yaml"}
  lens: &five
    run: bench calibration --seed {seed} --robot panda --flaw lens
    seeds: [200, 201, 202, 203, 204]
    minutes: 0.07
  joints: {<<: *five, run: "bench calibration --seed {seed} --robot so101 --flaw joints"}
tables:
  - |
    | Arm and camera | Seeds | Median error | Worst |
    |---|---|---|---|
    | Panda, fixed | 10 | {panda.calibration_mm:median .1f} mm | {panda.calibration_mm:max .1f} mm |
    | UR5e, fixed | 10 | {ur5e.calibration_mm:median .1f} mm | {ur5e.calibration_mm:max .1f} mm |
    | SO-101, fixed | 10 | {so101.calibration_mm:median .1f} mm | {so101.calibration_mm:max .1f} mm |
    | Panda, on the wrist | 10 | {wrist.calibration_mm:median .1f} mm | {wrist.calibration_mm:max .1f} mm |
    | Panda, with a focal length that is 0.5% wrong | 5 | {lens.calibration_mm:median .1f} mm | {lens.calibration_mm:max .1f} mm |
    | SO-101, with joints misread by 3 mrad, at `--tolerance 6` | 5 | {joints.calibration_mm:median .1f} mm | {joints.calibration_mm:max .1f} mm |
