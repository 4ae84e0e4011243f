# What the crash graph takes from NHTSA's CISS tables, and what it makes of it.
format_version: 1

# ---- Stage I: nodes ----

# One node for each row of a table. `literals` maps a property to its column.
records:
  CRASH:
    table: CRASH
    key: [CASEID]
    literals: {manner: MANCOLL, vehicles: VEHICLES, events: EVENTS, month: CRASHMONTH, weekday: DAYOFWEEK,
               hour: CRASHTIME, weight: CASEWGT}
  VEHICLE:
    table: GV
    key: [CASEID, VEHNO]
    literals: {vehicle_class: VEHCLASS}
  OCCUPANT:
    table: OCC
    key: [CASEID, VEHNO, OCCNO]
    literals: {role: ROLE, injury: MAIS, treatment: TREATMENT}

# One node for each code that occurs in the column of that name. A code that is `unknown`, or has no label here, is
# never a severity. CONSEQ is no column of NHTSA's: it is the non-collision codes of OBJCONT.
# WEATHER 6 and 7 and CRITEVENT 20 take their meaning from NHTSA's sister survey, FARS.
codes:
  LIGHTCOND:
    table: GV
    level: environment
    unknown: [9]
    labels: {1: Daylight, 2: Dark, 3: Dark but lighted, 4: Dawn, 5: Dusk, 9: Unknown}
  WEATHER:
    table: GV
    level: environment
    unknown: [99]
    labels: {1: Clear, 2: Rain, 3: Sleet or hail, 4: Snow, 5: "Fog, smog or smoke", 6: Severe crosswinds,
             7: Blowing sand or soil, 8: Cloudy, 9: Blowing snow, 10: Freezing rain or drizzle, 98: Other, 99: Unknown}
  RELTOJUNCT:
    table: GV
    level: environment
    unknown: [9]
    labels: {0: No junction, 1: Interchange area, 2: Intersection, 3: Driveway or alley access, 4: Other junction,
             5: Junction of unknown type, 9: Unknown}
  SURFCOND:
    table: GV
    level: environment
    unknown: [99]
    labels: {1: Dry, 2: Wet, 3: Snow, 4: Slush, 5: Ice or frost, 6: Standing or moving water, 7: Sand,
             8: "Mud, dirt or gravel", 9: Oil, 98: Other, 99: Unknown}
  SURFTYPE:
    table: GV
    level: environment
    unknown: [9]
    labels: {1: Concrete, 2: Asphalt, 3: Brick or block, 4: "Slag, gravel or stone", 5: Dirt, 8: Other, 9: Unknown}
  ALIGNMENT:
    table: GV
    level: environment
    unknown: [9]
    labels: {1: Straight, 2: Curve right, 3: Curve left, 9: Unknown}
  MANCOLL:
    table: CRASH
    level: crash attribute
    unknown: [9]
    labels: {0: No collision with a vehicle in transport, 1: Rear-end, 2: Head-on, 4: Angle,
             5: "Sideswipe, same direction", 6: "Sideswipe, opposite direction", 9: Unknown}
  CAIS: &injury
    table: CRASH
    level: crash attribute
    unknown: [9, 95, 99]
    labels: {0: Not injured, 1: Minor injury, 2: Moderate injury, 3: Serious injury, 4: Severe injury,
             5: Critical injury, 6: Maximum (untreatable) injury, 9: "Injured, level unknown",
             95: Not a towed passenger vehicle, 99: Unknown if injured}
  VEHCLASS:
    table: GV
    level: vehicle attribute
    unknown: [99]
    labels: {1: Subcompact car, 2: Compact car, 3: Intermediate car, 4: Full-size car, 5: Largest car,
             9: Car of unknown size, 14: Compact utility vehicle, 15: Large utility vehicle, 16: Utility station wagon,
             19: Utility vehicle of unknown type, 20: Minivan, 21: Large van, 24: Van-based school bus, 28: Other van,
             29: Van of unknown type, 30: Compact pickup, 31: Large pickup,
             39: Pickup of unknown type, 45: Other light truck, 48: Light truck of unknown type,
             49: Light vehicle of unknown type, 50: School bus, 58: Other bus, 59: Bus of unknown type,
             60: Truck over 4536 kg, 67: Tractor without trailer, 68: Tractor with trailer,
             78: Medium or heavy truck of unknown type, 79: Truck of unknown type, 80: Motored cycle,
             90: Other vehicle, 99: Unknown}
  DAMPLANE:
    table: GV
    level: vehicle attribute
    unknown: [9]
    labels: {0: Not a motor vehicle, F: Front, B: Back, L: Left side, R: Right side, T: Top, U: Undercarriage,
             C: Rear of cab, D: Rear of tractor, V: Front of cargo area, "N": Non-collision, 9: Unknown}
  CRASHCAT:
    table: GV
    level: vehicle attribute
    labels: {1: Single driver, 2: "Same road, same direction", 3: "Same road, opposite direction",
             4: Turning onto another road, 5: Intersecting paths, 6: Miscellaneous}
  DAMSEV:
    table: GV
    level: vehicle attribute
    unknown: [9]
    labels: {1: Light damage, 2: Moderate damage, 3: Severe damage, 9: Unknown}
  CRASHCONF:
    table: GV
    level: vehicle attribute
    labels: {A: Right roadside departure, B: Left roadside departure, C: "Forward impact, single driver", D: Rear-end,
             E: "Forward impact, same direction", F: "Angle or sideswipe, same direction", G: Head-on,
             H: "Forward impact, opposite direction", I: "Angle or sideswipe, opposite direction",
             J: Turn across path, K: Turn into path, L: Straight crossing paths, M: Backing or other}
  VAIS: {<<: *injury, table: GV, level: vehicle attribute}
  CONSEQ:
    table: EVENT
    level: vehicle attribute
    unknown: [39]
    labels: {31: Rollover, 32: End-over-end rollover, 33: Fire or explosion, 34: Jackknife, 35: Damage within the unit,
             36: Non-collision injury, 38: Other non-collision, 39: Unknown non-collision}
  PREMOVE:
    table: GV
    level: vehicle attribute
    unknown: [99]
    labels: {0: No driver, 1: Going straight, 2: Decelerating, 3: Accelerating, 4: Starting, 5: Stopped in the road,
             6: Overtaking, 7: Disabled or parked in a lane, 8: Leaving a parking place, 9: Entering a parking place,
             10: Turning right, 11: Turning left, 12: Making a U-turn, 13: Backing, 14: Negotiating a curve,
             15: Changing lanes, 16: Merging, 17: Avoiding an earlier critical event, 98: Other, 99: Unknown}
  ROLLINITYP:
    table: GV
    level: vehicle attribute
    unknown: [99]
    labels: {0: No rollover, 1: Trip-over, 2: Flip-over, 3: Turn-over, 4: Climb-over, 5: Fall-over, 6: Bounce-over,
             7: Collision with another vehicle, 8: Other, 98: End-over-end, 99: Unknown}
  TREATMENT:
    table: OCC
    level: occupant attribute
    unknown: [9]
    labels: {0: No treatment, 1: Treated at the scene, 2: Transported and released, 3: Hospitalised,
             4: Dead on arrival, 5: Dead before admission, 6: "Transported, unknown if treated", 7: Treated later,
             8: Other treatment, 9: Unknown}
  MAIS: {<<: *injury, table: OCC, level: occupant attribute}
  OBJCONT:
    table: EVENT
    level: scene entity
    unknown: [99]
    labels: {41: Tree up to 10 cm thick, 42: Tree over 10 cm thick, 43: Bush, 44: Embankment, 45: Breakaway pole,
             46: Tree of unknown thickness, 47: Cable guardrail, 48: Guardrail face, 49: Guardrail end,
             50: Pole up to 10 cm thick, 51: Pole 10 to 30 cm thick, 52: Pole over 30 cm thick,
             53: Pole of unknown thickness, 54: Concrete barrier, 55: Impact attenuator, 56: Other traffic barrier,
             57: Fence, 58: Wall, 59: Building, 60: Ditch or culvert, 61: Ground, 62: Fire hydrant, 63: Kerb,
             64: Bridge, 68: Other fixed object, 69: Unknown fixed object, 72: Pedestrian, 73: Cyclist,
             74: Other non-motorist, 75: Vehicle occupant, 76: Animal, 77: Railway vehicle, 78: Disconnected trailer,
             79: Object fallen from a vehicle, 88: Other loose object, 89: Unknown loose object, 98: Other event,
             99: Unknown, NM: Non-motorist of unstated kind}
  TRAFDEV:
    table: GV
    level: scene entity
    unknown: [9]
    labels: {0: No traffic control, 1: Traffic signal, 2: Stop sign, 3: Yield sign, 4: School zone sign,
             5: Other regulatory sign, 6: Warning sign, 7: Sign of unknown type, 8: Railway or other control,
             9: Unknown}
  CRITEVENT:
    table: GV
    level: cause
    unknown: [99]
    labels: {1: Blow-out or flat tyre, 2: Stalled engine, 3: Disabling vehicle failure, 4: Non-disabling vehicle problem,
             5: Poor road conditions, 6: Too fast for the conditions, 8: Other loss of control,
             9: Loss of control of unknown cause, 10: Over the left lane line, 11: Over the right lane line,
             12: Off the left road edge, 13: Off the right road edge, 14: End departure, 15: Turning left,
             16: Turning right, 17: Crossing an intersection, 18: Decelerating, 19: Travelling in an unknown direction,
             20: Backing, 21: Making a U-turn,
             50: Other vehicle stopped, 51: Other vehicle slower, 52: Other vehicle decelerating,
             53: Other vehicle faster, 54: Other vehicle oncoming in the lane, 55: Other vehicle in a crossover,
             56: Other vehicle backing, 59: "Other vehicle in the lane, direction unknown",
             60: From the next lane over the left line, 61: From the next lane over the right line,
             62: Oncoming over the left line, 63: Oncoming over the right line, 64: From a parking lane or shoulder,
             65: From a crossing street into the same direction, 66: From a crossing street across the path,
             67: From a crossing street into the opposite direction, 68: "From a crossing street, path unknown",
             70: From a driveway into the same direction, 71: From a driveway across the path,
             72: From a driveway into the opposite direction, 73: "From a driveway, path unknown",
             74: From a highway entrance, 78: "Other vehicle encroaching, details unknown",
             80: Pedestrian in the road, 81: Pedestrian approaching the road, 83: Cyclist in the road,
             84: Cyclist approaching the road, 87: Animal in the road, 88: Animal approaching the road,
             89: Animal at an unknown place, 90: Object in the road, 91: Object approaching the road,
             92: Object at an unknown place, 98: Other, 99: Unknown}
  CRITCAT:
    table: GV
    level: cause
    unknown: [9]
    labels: {1: This vehicle losing control, 2: This vehicle travelling, 3: Other vehicle in the lane,
             4: Other vehicle encroaching into the lane, 5: Pedestrian or cyclist, 6: Object or animal, 8: Other,
             9: Unknown}

severity_groups: [CAIS, VAIS, MAIS, DAMSEV, CONSEQ, TREATMENT, ROLLINITYP]

# ---- Stage II: structural edges ----

# One edge for each distinct head and tail in the rows of the tail's table, or of `table`.
# An unknown code gets no edge, except under `keep_unknown`, where the paper's counts include it.
structural:
  LightCondition: {head: CRASH, tail: LIGHTCOND}
  WeatherCondition: {head: CRASH, tail: WEATHER}
  RelationToJunction: {head: CRASH, tail: RELTOJUNCT}
  SurfaceCondition: {head: CRASH, tail: SURFCOND}
  SurfaceType: {head: VEHICLE, tail: SURFTYPE}
  RoadwayAlignment: {head: VEHICLE, tail: ALIGNMENT}
  CollisionManner: {head: CRASH, tail: MANCOLL}
  MostSevereInjuryInCrash: {head: CRASH, tail: CAIS, keep_unknown: true}
  InstanceOf: {head: VEHICLE, tail: VEHCLASS, keep_unknown: true}
  VehicleDamagePosition: {head: VEHICLE, tail: DAMPLANE}
  CrashCategory: {head: VEHICLE, tail: CRASHCAT}
  DamageSeverityLevel: {head: VEHICLE, tail: DAMSEV}
  CrashConfiguration: {head: VEHICLE, tail: CRASHCONF}
  MostSevereInjuryInVehicle: {head: VEHICLE, tail: VAIS, keep_unknown: true}
  GeneralConsequence: {head: VEHICLE, tail: CONSEQ, keep_unknown: true}
  PreCrashVehicleMovement: {head: VEHICLE, tail: PREMOVE}
  RolloverInitiation: {head: VEHICLE, tail: ROLLINITYP}
  TreatmentReceived: {head: OCCUPANT, tail: TREATMENT}
  MostSevereInjury: {head: OCCUPANT, tail: MAIS, keep_unknown: true}
  VehicleInvolved: {head: CRASH, tail: VEHICLE}
  EntityInvolved: {head: CRASH, tail: OBJCONT, keep_unknown: true}
  OccupantInvolved: {head: CRASH, tail: OCCUPANT}
  HasOccupant: {head: VEHICLE, tail: OCCUPANT}
  ContactWith: {head: VEHICLE, tail: VEHICLE, table: EVENT, tail_key: [CASEID, OTHER_VEHNO], plane: GAD1}
  ContactWithEntity: {head: VEHICLE, tail: OBJCONT, keep_unknown: true, plane: GAD1}
  SignBestControlsTraffic: {head: VEHICLE, tail: TRAFDEV}

# ---- Stage III: causal edges ----

# Each vehicle reports a critical event and its category, the factor. The category says whom the report implicates.
causal:
  roles: {event: CRITEVENT, factor: CRITCAT}
  implicates_itself: [1, 2]
  implicates_other_vehicle: [3, 4]
  implicates_entity: [5, 6]
  moving_entities: [72, 73, 74, 76, 77, 78, 79, 88, 89, NM]  # a tree that a swerve ends at is not to blame

# ---- Stage IV: bridges ----

# A crash is of a class or a mechanism if it has a code that `defines` it. `related` codes only shape the embedding.
bridges:
  CITYSCAPES:
    road: {related: {SURFTYPE: [1, 2, 3, 4, 5]}}
    sidewalk: {defines: {OBJCONT: [63]}}
    building: {defines: {OBJCONT: [59]}}
    wall: {defines: {OBJCONT: [54, 58]}}
    fence: {defines: {OBJCONT: [57]}, related: {OBJCONT: [47, 48, 49, 56]}}
    pole: {defines: {OBJCONT: [45, 50, 51, 52, 53]}, related: {OBJCONT: [62]}}
    traffic light: {defines: {TRAFDEV: [1]}}
    traffic sign: {defines: {TRAFDEV: [2, 3, 4, 5, 6, 7]}}
    vegetation: {defines: {OBJCONT: [41, 42, 43, 46]}}
    terrain: {defines: {OBJCONT: [44, 60, 61]}}
    sky: {related: {WEATHER: [1, 8]}}
    person: {defines: {OBJCONT: [72, 74]}, related: {OBJCONT: [NM], CRITEVENT: [80, 81], CRITCAT: [5]}}
    rider: {defines: {OBJCONT: [73], VEHCLASS: [80]}, related: {CRITEVENT: [83, 84], CRITCAT: [5]}}
    car: {defines: {VEHCLASS: [1, 2, 3, 4, 5, 9, 14, 15, 16, 19, 20, 21, 28, 29]}}
    truck: {defines: {VEHCLASS: [30, 31, 39, 45, 48, 60, 67, 68, 78, 79]}}  # Cityscapes calls a pickup a truck
    bus: {defines: {VEHCLASS: [24, 50, 58, 59]}}
    train: {defines: {OBJCONT: [77]}, related: {TRAFDEV: [8]}}
    motorcycle: {defines: {VEHCLASS: [80]}}
    bicycle: {defines: {OBJCONT: [73]}, related: {CRITEVENT: [83, 84]}}
  MECHANISM:
    control: {defines: {TRAFDEV: [1, 2, 3, 4, 5, 6, 7, 8]}}
    edge_proximity:
      defines: {OBJCONT: [44, 47, 48, 49, 54, 56, 57, 58, 60, 63]}
      related: {CRASHCONF: [A, B], CRITEVENT: [12, 13, 81]}
    fixed_object_near_edge:
      defines: {OBJCONT: [41, 42, 45, 46, 50, 51, 52, 53, 55, 62]}
      related: {CRASHCONF: [C], OBJCONT: [64, 68]}
    rear_end: {defines: {MANCOLL: [1]}, related: {CRASHCONF: [D, E], CRITEVENT: [50, 51, 52, 53]}}
    sideswipe: {defines: {MANCOLL: [5, 6]}, related: {CRASHCONF: [F], CRITEVENT: [60, 61, 64]}}
    head_on: {defines: {MANCOLL: [2]}, related: {CRASHCONF: [G, H, I], CRITEVENT: [54, 62, 63]}}
    intersection: {defines: {CRASHCONF: [J, K]}, related: {RELTOJUNCT: [2, 3], CRITEVENT: [15, 16, 65, 67, 70, 72]}}
    cross_traffic_conflict:
      defines: {CRASHCONF: [L], OBJCONT: [72, 73, 74, NM]}
      related: {MANCOLL: [4], CRITEVENT: [17, 66, 71, 80, 83]}

# ---- What is asked of the graph ----

# The LIGHTCOND codes behind each choice of `hats kg query --light`.
lights: {daylight: [1], dark: [2, 3], dark_unlit: [2], dark_lit: [3], dawn: [4], dusk: [5]}

# What was so before the first impact. Occupants are absent: they are recorded only for vehicles that were towed.
pre_crash: [LightCondition, WeatherCondition, RelationToJunction, SurfaceCondition, SurfaceType, RoadwayAlignment,
            InstanceOf, PreCrashVehicleMovement, SignBestControlsTraffic, VehicleInvolved, MakeCrashImminentFor]
