summary: each feature's time through ROS, Python, the command line and the browser
quick_minutes: 6
steps:
  small: &small
    run: bench speed --first-seed {seed} --objects 2 --resolution 320x240
    seeds: [300]
    minutes: 2.5
    quick: --moves 1
  large: &large
    <<: *small
    run: bench speed --first-seed {seed} --objects 12 --resolution 1280x720 --long
    minutes: 3.5
  small_avx2:
    <<: *small
    env: &avx2
      ATEN_CPU_CAPABILITY: avx2
      ONEDNN_MAX_CPU_ISA: AVX2
      MKL_ENABLE_INSTRUCTIONS: AVX2
      OPENBLAS_CORETYPE: Haswell
      OPENCV_CPU_DISABLE: AVX512-SKX,AVX512-ICL
      NPY_DISABLE_CPU_FEATURES: X86_V4 AVX512_ICL AVX512_SPR
  large_avx2: {<<: *large, env: *avx2}
tables:
  - |
    | Milliseconds | Size | Action or service | Python | Command line | Browser |
    |---|---|---|---|---|---|
    | A task, until a joint moves | Small | {small.first_motion_ros_ms:,.0f} ({small_avx2.first_motion_ros_ms:,.0f}) | {small.first_motion_python_ms:,.0f} ({small_avx2.first_motion_python_ms:,.0f}) | {small.first_motion_cli_ms:,.0f} ({small_avx2.first_motion_cli_ms:,.0f}) | {small.first_motion_browser_ms:,.0f} ({small_avx2.first_motion_browser_ms:,.0f}) |
    | | Large | {large.first_motion_ros_ms:,.0f} ({large_avx2.first_motion_ros_ms:,.0f}) | {large.first_motion_python_ms:,.0f} ({large_avx2.first_motion_python_ms:,.0f}) | {large.first_motion_cli_ms:,.0f} ({large_avx2.first_motion_cli_ms:,.0f}) | {large.first_motion_browser_ms:,.0f} ({large_avx2.first_motion_browser_ms:,.0f}) |
    | The same, until the result | Small | {small.task_ros_ms:,.0f} ({small_avx2.task_ros_ms:,.0f}) | {small.task_python_ms:,.0f} ({small_avx2.task_python_ms:,.0f}) | {small.task_cli_ms:,.0f} ({small_avx2.task_cli_ms:,.0f}) | {small.task_browser_ms:,.0f} ({small_avx2.task_browser_ms:,.0f}) |
    | | Large | {large.task_ros_ms:,.0f} ({large_avx2.task_ros_ms:,.0f}) | {large.task_python_ms:,.0f} ({large_avx2.task_python_ms:,.0f}) | {large.task_cli_ms:,.0f} ({large_avx2.task_cli_ms:,.0f}) | {large.task_browser_ms:,.0f} ({large_avx2.task_browser_ms:,.0f}) |
    | A dry run | Small | {small.plan_ros_ms:,.0f} ({small_avx2.plan_ros_ms:,.0f}) | {small.plan_python_ms:,.0f} ({small_avx2.plan_python_ms:,.0f}) | {small.plan_cli_ms:,.0f} ({small_avx2.plan_cli_ms:,.0f}) | {small.plan_browser_ms:,.0f} ({small_avx2.plan_browser_ms:,.0f}) |
    | | Large | {large.plan_ros_ms:,.0f} ({large_avx2.plan_ros_ms:,.0f}) | {large.plan_python_ms:,.0f} ({large_avx2.plan_python_ms:,.0f}) | {large.plan_cli_ms:,.0f} ({large_avx2.plan_cli_ms:,.0f}) | {large.plan_browser_ms:,.0f} ({large_avx2.plan_browser_ms:,.0f}) |
    | Refusing 1,001 characters | Small | {small.refusal_ros_ms:,.0f} ({small_avx2.refusal_ros_ms:,.0f}) | {small.refusal_python_ms:,.0f} ({small_avx2.refusal_python_ms:,.0f}) | {small.refusal_cli_ms:,.0f} ({small_avx2.refusal_cli_ms:,.0f}) | {small.refusal_browser_ms:,.0f} ({small_avx2.refusal_browser_ms:,.0f}) |
    | | Large | {large.refusal_ros_ms:,.0f} ({large_avx2.refusal_ros_ms:,.0f}) | {large.refusal_python_ms:,.0f} ({large_avx2.refusal_python_ms:,.0f}) | {large.refusal_cli_ms:,.0f} ({large_avx2.refusal_cli_ms:,.0f}) | {large.refusal_browser_ms:,.0f} ({large_avx2.refusal_browser_ms:,.0f}) |
    | `ask` about plain shapes | Small | {small.ask_ros_ms:,.0f} ({small_avx2.ask_ros_ms:,.0f}) | {small.ask_python_ms:,.0f} ({small_avx2.ask_python_ms:,.0f}) | {small.ask_cli_ms:,.0f} ({small_avx2.ask_cli_ms:,.0f}) | {small.ask_browser_ms:,.0f} ({small_avx2.ask_browser_ms:,.0f}) |
    | | Large | {large.ask_ros_ms:,.0f} ({large_avx2.ask_ros_ms:,.0f}) | {large.ask_python_ms:,.0f} ({large_avx2.ask_python_ms:,.0f}) | {large.ask_cli_ms:,.0f} ({large_avx2.ask_cli_ms:,.0f}) | {large.ask_browser_ms:,.0f} ({large_avx2.ask_browser_ms:,.0f}) |
    | `stop` | Small | {small.stop_ros_ms:,.0f} ({small_avx2.stop_ros_ms:,.0f}) | {small.stop_python_ms:,.0f} ({small_avx2.stop_python_ms:,.0f}) | {small.stop_cli_ms:,.0f} ({small_avx2.stop_cli_ms:,.0f}) | {small.stop_browser_ms:,.0f} ({small_avx2.stop_browser_ms:,.0f}) |
    | | Large | {large.stop_ros_ms:,.0f} ({large_avx2.stop_ros_ms:,.0f}) | {large.stop_python_ms:,.0f} ({large_avx2.stop_python_ms:,.0f}) | {large.stop_cli_ms:,.0f} ({large_avx2.stop_cli_ms:,.0f}) | {large.stop_browser_ms:,.0f} ({large_avx2.stop_browser_ms:,.0f}) |
    | `resume` | Small | {small.resume_ros_ms:,.0f} ({small_avx2.resume_ros_ms:,.0f}) | {small.resume_python_ms:,.0f} ({small_avx2.resume_python_ms:,.0f}) | {small.resume_cli_ms:,.0f} ({small_avx2.resume_cli_ms:,.0f}) | {small.resume_browser_ms:,.0f} ({small_avx2.resume_browser_ms:,.0f}) |
    | | Large | {large.resume_ros_ms:,.0f} ({large_avx2.resume_ros_ms:,.0f}) | {large.resume_python_ms:,.0f} ({large_avx2.resume_python_ms:,.0f}) | {large.resume_cli_ms:,.0f} ({large_avx2.resume_cli_ms:,.0f}) | {large.resume_browser_ms:,.0f} ({large_avx2.resume_browser_ms:,.0f}) |
    | `home`, when it is there | Small | {small.home_ros_ms:,.0f} ({small_avx2.home_ros_ms:,.0f}) | {small.home_python_ms:,.0f} ({small_avx2.home_python_ms:,.0f}) | {small.home_cli_ms:,.0f} ({small_avx2.home_cli_ms:,.0f}) | {small.home_browser_ms:,.0f} ({small_avx2.home_browser_ms:,.0f}) |
    | | Large | {large.home_ros_ms:,.0f} ({large_avx2.home_ros_ms:,.0f}) | {large.home_python_ms:,.0f} ({large_avx2.home_python_ms:,.0f}) | {large.home_cli_ms:,.0f} ({large_avx2.home_cli_ms:,.0f}) | {large.home_browser_ms:,.0f} ({large_avx2.home_browser_ms:,.0f}) |
  - |
    | Milliseconds, as a service | Small | Large |
    |---|---|---|
    | `imagine`, one move | {small.imagine_ros_ms:,.0f} ({small_avx2.imagine_ros_ms:,.0f}) | {large.imagine_ros_ms:,.0f} ({large_avx2.imagine_ros_ms:,.0f}) |
    | `find`, in a new scene | {small.find_ros_ms:,.0f} ({small_avx2.find_ros_ms:,.0f}) | {large.find_ros_ms:,.0f} ({large_avx2.find_ros_ms:,.0f}) |
    | `ask` about the picture | {small.ask_picture_ros_ms:,.0f} ({small_avx2.ask_picture_ros_ms:,.0f}) | {large.ask_picture_ros_ms:,.0f} ({large_avx2.ask_picture_ros_ms:,.0f}) |
    | The first `ask` about plain shapes, which loads its model | {small.first_ask_ros_ms:,.0f} ({small_avx2.first_ask_ros_ms:,.0f}) | {large.first_ask_ros_ms:,.0f} ({large_avx2.first_ask_ros_ms:,.0f}) |
    | The first `find` | {small.first_find_ros_ms:,.0f} ({small_avx2.first_find_ros_ms:,.0f}) | {large.first_find_ros_ms:,.0f} ({large_avx2.first_find_ros_ms:,.0f}) |
    | The first `ask` about the picture | {small.first_ask_picture_ros_ms:,.0f} ({small_avx2.first_ask_picture_ros_ms:,.0f}) | {large.first_ask_picture_ros_ms:,.0f} ({large_avx2.first_ask_picture_ros_ms:,.0f}) |
