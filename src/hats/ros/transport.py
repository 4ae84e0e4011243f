"""The process environment that carries full-size images quickly. It imports nothing but the standard library."""

import shutil
from collections.abc import Mapping
from pathlib import Path

SHARED_MEMORY = Path("/dev/shm")
MEBIBYTE = 2**20
USERS_OWN = (
    "FASTRTPS_DEFAULT_PROFILES_FILE",
    "FASTDDS_DEFAULT_PROFILES_FILE",
    "FASTDDS_BUILTIN_TRANSPORTS",
    "ROS_DISCOVERY_SERVER",
)
# Without these, glibc maps and unmaps each image, and every page of it faults.
ALLOCATOR = {"MALLOC_MMAP_THRESHOLD_": str(32 * MEBIBYTE), "MALLOC_TRIM_THRESHOLD_": str(256 * MEBIBYTE)}

PROFILE = """<?xml version="1.0" encoding="UTF-8"?>
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>shm</transport_id><type>SHM</type><segment_size>{segment}</segment_size>
    </transport_descriptor>
    <transport_descriptor>
      <transport_id>udp</transport_id><type>UDPv4</type>{interfaces}
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="hats" is_default_profile="true">
    <rtps>
      <useBuiltinTransports>false</useBuiltinTransports>
      <userTransports><transport_id>shm</transport_id><transport_id>udp</transport_id></userTransports>
    </rtps>
  </participant>
</profiles>
"""
LOOPBACK_ONLY = "<interfaceWhiteList><address>127.0.0.1</address></interfaceWhiteList>"


def uses_fast_dds(environment: Mapping[str, str]) -> bool:
    return "fastrtps" in (environment.get("RMW_IMPLEMENTATION") or "fastrtps")


def stays_on_this_machine(environment: Mapping[str, str]) -> bool:
    """Whether discovery is kept off the network, by the variable that this distribution heeds."""
    if environment.get("ROS_LOCALHOST_ONLY") == "1":
        return True
    limited = environment.get("ROS_AUTOMATIC_DISCOVERY_RANGE") in ("LOCALHOST", "OFF")
    return limited and environment.get("ROS_DISTRO") != "humble" and not environment.get("ROS_STATIC_PEERS")


def has_own_profile(environment: Mapping[str, str]) -> bool:
    return any(environment.get(name) for name in USERS_OWN) or Path("DEFAULT_FASTRTPS_PROFILES.xml").exists()


def large_image_environment(environment: Mapping[str, str], sends_images: bool = True) -> dict[str, str]:
    """The variables to add. A user's choice of DDS, their profile and their allocator settings all stand."""
    added = {name: value for name, value in ALLOCATOR.items() if name not in environment}
    if sends_images and uses_fast_dds(environment) and not has_own_profile(environment):
        added["FASTRTPS_DEFAULT_PROFILES_FILE"] = str(_written_profile(environment))
    return added


def _written_profile(environment: Mapping[str, str]) -> Path:
    # A segment that does not fit is not made at all, and a container has 64 MB unless told otherwise.
    segment = 32 if shutil.disk_usage(SHARED_MEMORY).free > 256 * MEBIBYTE else 8
    # A profile's transports are added to those of ROS, so ours must not reopen a network that the user has closed.
    local = stays_on_this_machine(environment)
    text = PROFILE.format(segment=segment * MEBIBYTE, interfaces=LOOPBACK_ONLY if local else "")
    folder = Path(environment.get("ROS_HOME") or Path.home() / ".ros") / "hats"
    path = folder / f"fastdds-{segment}mb{'-local' if local else ''}.xml"
    if not path.exists() or path.read_text() != text:
        folder.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return path
