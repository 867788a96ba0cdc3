services:
  ta:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    init: true
    stop_signal: SIGINT
    shm_size: 512m # Fast DDS passes images through shared memory.
    environment:
      DISPLAY: ${DISPLAY:-}
      QT_X11_NO_MITSHM: "1" # The X server cannot see the container's shared memory.
    volumes:
      - /tmp/.X11-unix:/tmp/.X11-unix:ro
      - ../runs:/ta/runs
