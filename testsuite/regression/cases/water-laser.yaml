# Distorted water in the minimum box, read from an XYZ file, then a short pulse.
# The figures are those of Octopus 13.0.
slow: true
files:
  water.xyz: |
    3
    water, angstrom
    O      0.020000    -0.030000     0.117000
    H      0.020000     0.757000    -0.469000
    H      0.050000    -0.800000    -0.450000
system: |
  PseudopotentialSet = hgh_lda
  XCFunctional = lda_x + lda_c_pz
  BoxShape = minimum
  Radius = 4.2*angstrom
  Spacing = 0.15*angstrom
  XYZCoordinates = "water.xyz"
  UnitsOutput = eV_Angstrom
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
      - {info: "# inner mesh", equals: 121494, within: 0}
      - {info: Total, equals: -468.570562, within: 0.014}
      - {levels: [0, 1, 2, 3], equals: [-25.364425, -13.30272, -9.236073, -7.209909], within: 0.0027}
      - {dipole: [0, 1, 2], equals: [0.0188135, -0.00503771, -0.388849], within: 0.00053}
  td:
    input: |
      CalculationMode = td
      TDPropagator = aetrs
      TDTimeStep = 0.02
      TDMaxSteps = 200
      %TDExternalFields
       electric_field | 0 | 0.6 | 0.8 | 0.6 | "pulse"
      %
      %TDFunctions
       "pulse" | tdf_gaussian | 0.05 | 1.0 | 2.0
      %
      %TDOutput
       multipoles
       energy
       laser
      %
    expect:
      - {table: td.general/energy, rows: [100, 200], columns: [2], equals: [-468.5398093, -468.4199631], within: 0.014}
      - {table: td.general/laser, rows: [100], columns: [3, 4], equals: [0.5589955, 0.7453273], within: 1.1e-06}
      - {table: td.general/multipoles, rows: [0, 50, 100, 200], columns: [5], from_first: true,
         equals: [0.01629976, 0.06537391, 0.05434993], within: 0.00018}
