summary: the accuracy of first views, of plain shapes and household things
quick_minutes: 0.4
steps:
  plain:
    run: bench perception --seed {seed} --groups random hard
    seeds: [31]
    minutes: 0.8
    quick: --scenes 1
  other:
    run: >-
      bench perception --seed {seed} --scenes 15
      --groups rough cameras crooked household rough_household crowded tasks
    seeds: [31]
    minutes: 1.3
    quick: --scenes 1
  so101:
    run: bench perception --seed {seed} --scenes 15 --groups random --robot so101
    seeds: [31]
    minutes: 0.2
    quick: --scenes 1
tables:
  - |
    | Group | Scenes | Objects | Position error, median | 99th percentile | Right shape | Within 3 mm | Missed | Phantoms |
    |---|---|---|---|---|---|---|---|---|
    | `random` | Random | {plain.random_objects} | {plain.random_position_mm_p50:.1f} mm | {plain.random_position_mm_p99:.1f} mm | {plain.random_label_accuracy:.0%} | {plain.random_within_3_mm_accuracy:.0%} | {plain.random_missed} | {plain.random_phantoms} |
    | `hard` | Towers, clusters, filled bowls, mixed sizes | {plain.hard_objects} | {plain.hard_position_mm_p50:.1f} mm | {plain.hard_position_mm_p99:.1f} mm | {plain.hard_label_accuracy:.0%} | {plain.hard_within_3_mm_accuracy:.0%} | {plain.hard_missed} | {plain.hard_phantoms} |
    | `rough` | Random, in a rough room | {other.rough_objects} | {other.rough_position_mm_p50:.1f} mm | {other.rough_position_mm_p99:.1f} mm | {other.rough_label_accuracy:.0%} | {other.rough_within_3_mm_accuracy:.0%} | {other.rough_missed} | {other.rough_phantoms} |
    | `cameras` | Other poses and lenses, 320x240 to 1280x720 | {other.cameras_objects} | {other.cameras_position_mm_p50:.1f} mm | {other.cameras_position_mm_p99:.1f} mm | {other.cameras_label_accuracy:.0%} | {other.cameras_within_3_mm_accuracy:.0%} | {other.cameras_missed} | {other.cameras_phantoms} |
    | `crooked` | Crooked stacks of assorted sizes | {other.crooked_objects} | {other.crooked_position_mm_p50:.1f} mm | {other.crooked_position_mm_p99:.1f} mm | {other.crooked_label_accuracy:.0%} | {other.crooked_within_3_mm_accuracy:.0%} | {other.crooked_missed} | {other.crooked_phantoms} |
    | `random` | The SO-101's, of 25 mm | {so101.random_objects} | {so101.random_position_mm_p50:.1f} mm | {so101.random_position_mm_p99:.1f} mm | {so101.random_label_accuracy:.0%} | {so101.random_within_3_mm_accuracy:.0%} | {so101.random_missed} | {so101.random_phantoms} |
  - |
    | Group | Scenes | Found | Outline error, median | 90th percentile | Phantoms | Cubes within 3 mm | Id kept after a shove |
    |---|---|---|---|---|---|---|---|
    | `household` | 35 mm apart | {other.household_found_accuracy:of household_objects} | {other.household_outline_mm_p50:.1f} mm | {other.household_outline_mm_p90:.0f} mm | {other.household_phantoms} | {other.household_cube_accuracy:.0%} | {other.household_id_accuracy:of household_shoved} |
    | `rough_household` | The same, in a rough room | {other.rough_household_found_accuracy:of rough_household_objects} | {other.rough_household_outline_mm_p50:.1f} mm | {other.rough_household_outline_mm_p90:.0f} mm | {other.rough_household_phantoms} | {other.rough_household_cube_accuracy:.0%} | {other.rough_household_id_accuracy:of rough_household_shoved} |
    | `crowded` | Down to 1 mm apart, with cubes on and in them | {other.crowded_found_accuracy:of crowded_objects} | {other.crowded_outline_mm_p50:.1f} mm | {other.crowded_outline_mm_p90:.0f} mm | {other.crowded_phantoms} | {other.crowded_cube_accuracy:.0%} | {other.crowded_id_accuracy:of crowded_shoved} |
  - |
    | CPU time for a 640x480 frame | First view | Nothing has changed | During a move, mean | 99th percentile |
    |---|---|---|---|---|
    | Plain shapes | {plain.first_frame_ms:.0f} ms | {plain.frame_ms:.0f} ms | {other.task_frame_ms:.0f} ms | {other.task_frame_ms_p99:.0f} ms |
    | Household things | {other.household_first_frame_ms:.0f} ms | | {other.household_task_frame_ms:.0f} ms | {other.household_task_frame_ms_p99:.0f} ms |
