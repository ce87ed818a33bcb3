# Water with PBE and PseudoDojo UPF files (core correction on oxygen).
# The figures are those of Octopus 13.0.
slow: true
needs_set: pseudodojo_pbe
files:
  water.xyz: |
    3
    water, angstrom
    O      0.020000    -0.030000     0.117000
    H      0.020000     0.757000    -0.469000
    H      0.050000    -0.800000    -0.450000
system: |
  PseudopotentialSet = pseudodojo_pbe
  ExperimentalFeatures = yes
  XCFunctional = gga_x_pbe + gga_c_pbe
  BoxShape = sphere
  Radius = 7.5
  Spacing = 0.28
  XYZCoordinates = "water.xyz"
  FilterPotentials = filter_none
  SpeciesProjectorSphereThreshold = 1e-7
  ConvRelDens = 1e-8
  EigensolverTolerance = 1e-10
  MaximumIter = 400
runs:
  gs:
    input: |
      CalculationMode = gs
    expect:
      - {info: "# inner mesh", equals: 80581, within: 0}
      - {info: Total, equals: -17.72319052, within: 0.002}
      - {levels: [0, 1, 2, 3], equals: [-0.926053, -0.487091, -0.336347, -0.263916], within: 0.0005}
      - {dipole: [0, 1, 2], equals: [0.0204765, 0.00453059, -0.702585], within: 0.003}
