cmake_minimum_required(VERSION 3.16)
project(hats_bringup)

set(uses builtin_interfaces geometry_msgs sensor_msgs std_msgs)
foreach(package ament_cmake ament_cmake_python rosidl_default_generators ${uses})
  find_package(${package} REQUIRED)
endforeach()

file(GLOB interfaces RELATIVE "${PROJECT_SOURCE_DIR}" CONFIGURE_DEPENDS msg/*.msg srv/*.srv)
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces} DEPENDENCIES ${uses})
ament_python_install_package(hats PACKAGE_DIR src/hats)
install(DIRECTORY launch config DESTINATION share/${PROJECT_NAME} PATTERN __pycache__ EXCLUDE)

# Each program names the Python that built it, so a venv of dependencies need not be active, nor touch other packages.
function(install_program name module destination)
  configure_file(cmake/program.py.in programs/${name} @ONLY)
  install(PROGRAMS "${PROJECT_BINARY_DIR}/programs/${name}" DESTINATION ${destination})
endfunction()

install_program(hats hats.cli.main bin)
foreach(node panoptic disparity scene_graph qxg explainer fusion display)
  install_program(${node} hats.ros.process lib/${PROJECT_NAME})
endforeach()

if(BUILD_TESTING)
  find_package(ament_cmake_pytest REQUIRED)
  ament_add_pytest_test(package test/ros/test_package.py TIMEOUT 300 PYTHON_EXECUTABLE "${Python3_EXECUTABLE}")
endif()

ament_export_dependencies(rosidl_default_runtime)
ament_package()
