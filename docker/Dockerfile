FROM ros:jazzy
SHELL ["/bin/bash", "-c"]
WORKDIR /ta
COPY . .

RUN apt-get update \
  && apt-get install -y --no-install-recommends \
    build-essential python3-dev python3-venv libegl1 libgl1 libgl1-mesa-dri libosmesa6 \
  && rosdep update --rosdistro jazzy \
  && rosdep install --from-paths ros2_ws/src --ignore-src --rosdistro jazzy -y \
  && rm -rf /var/lib/apt/lists/*

RUN source /opt/ros/jazzy/setup.bash && PIP_NO_CACHE_DIR=1 ./ta setup

ENV ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST
ENTRYPOINT ["/ta/docker/enter"]
CMD ["ros2", "launch", "ta_bringup", "sim.launch.py"]
