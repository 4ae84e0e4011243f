# UNTRIED: no machine with a Docker engine has built this file. It follows the steps of docs/car.md.
#   docker build -t hats .
#   docker run --rm -it --network host --ipc host hats
# Without --ipc host, images from the host's driver cannot come through shared memory.
ARG ROS_DISTRO=jazzy
FROM ros:${ROS_DISTRO}-ros-base

COPY package.xml /ws/src/hats/
RUN apt-get update && rosdep update && rosdep install --from-paths /ws/src --ignore-src -y \
    && rm -rf /var/lib/apt/lists/*
COPY . /ws/src/hats
RUN PIP_NO_CACHE_DIR=1 /ws/src/hats/scripts/install-car

ENTRYPOINT ["bash", "-c", ". /ws/install/setup.bash && exec \"$@\"", "--"]
CMD ["ros2", "launch", "hats_bringup", "vehicle.launch.py", "rviz:=false"]
