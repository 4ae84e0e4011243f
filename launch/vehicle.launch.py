"""Starts all of HATS. docs/topics.md lists the arguments; any parameter of config/hats.yaml can be one too."""

import os
import shutil
from pathlib import Path

from ament_index_python import get_package_prefix, get_package_share_directory
from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, ExecuteProcess, OpaqueFunction, Shutdown, TimerAction
from launch.logging import get_logger, launch_config
from launch_ros.actions import Node

from hats.ros.launch_plan import ARGUMENTS, LaunchPlan
from hats.ros.process import CANNOT_START, END_WITH_PARENT
from hats.ros.topics import CAMERA_NODES, NAMESPACE
from hats.ros.transport import large_image_environment

PACKAGE = "hats_bringup"
CONFIG = Path(get_package_share_directory(PACKAGE)) / "config"


def process_options(sends_images):
    environment = large_image_environment(os.environ, sends_images) | {END_WITH_PARENT: "1", "PYTHONUNBUFFERED": "1"}
    return {"additional_env": environment, "output": "screen", "sigterm_timeout": "1.5", "sigkill_timeout": "2"}


def fail(reason):
    def stop(_context):
        raise RuntimeError(reason)  # an exception is the only way to make the launch's own exit status say so

    return [OpaqueFunction(function=stop)]


def node(name, plan, parameter_file):
    exits = []

    def on_exit(event, context):
        # A node that has once run must not take the other branch down if it fails to come back.
        exits.append(event.returncode)
        failed = event.returncode != 0 if plan.build_only else exits == [CANNOT_START]
        return fail(f"{name} cannot start: see its message above") if failed and not context.is_shutdown else None

    return Node(
        package=PACKAGE,
        executable=name,
        name=name,
        namespace=NAMESPACE,
        parameters=[str(parameter_file)],
        respawn=plan.asked.respawn and not plan.build_only,
        respawn_delay=0.5,
        on_exit=on_exit,
        **process_options(sends_images=name in (*CAMERA_NODES, "qxg", "display")),
    )


def player(plan, parameter_file):
    def on_exit(event, context):
        if event.returncode != 0 and not context.is_shutdown:
            return fail("the replay failed: see its message above")
        shutdown = TimerAction(period=1.0, actions=[Shutdown(reason="the replay is over")])
        return [shutdown] if plan.asked.exit_at_end and not context.is_shutdown else None

    hats = Path(get_package_prefix(PACKAGE)) / "bin" / "hats"
    command = [str(hats), "play", f"--params={parameter_file}", *plan.replay]
    return ExecuteProcess(cmd=command, name="play", on_exit=on_exit, **process_options(sends_images=True))


def rviz(plan):
    can_show = shutil.which("rviz2") and (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))
    if plan.asked.rviz == "true" and not can_show:
        get_logger("launch").warning("RViz is not started: it needs rviz2 and a display")
    if not can_show or plan.asked.rviz == "false" or plan.build_only:
        return []
    frame = plan.node_parameters["base_frame"]
    return [ExecuteProcess(cmd=["rviz2", "-d", str(CONFIG / "hats.rviz"), "-f", frame], output="log")]


def start(context):
    plan = LaunchPlan.of(context.launch_configurations, CONFIG / "hats.yaml", get_logger("launch").warning)
    node_file, player_file = plan.write_parameters(Path(launch_config.log_dir))
    nodes = [node(name, plan, node_file) for name in plan.nodes]
    return nodes + ([player(plan, player_file)] if plan.replay else []) + rviz(plan)


def generate_launch_description():
    arguments = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in ARGUMENTS.items()
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=start)])
